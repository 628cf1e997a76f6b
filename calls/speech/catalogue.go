package speech

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
)

const mebibyte, gibibyte = 1 << 20, 1 << 30

// Published is a model that can be fetched.
type Published struct {
	Name string
	// Size is in bytes, and rounded.
	Size int64
	// SHA1 is the checksum of its file, which is the only one that whisper.cpp publishes.
	SHA1 string
}

// Catalogue is some models that can be fetched.
type Catalogue []Published

// WhisperModels is from the table in whisper.cpp's models/README.md, at its commit 233fe1f.
// It leaves out the full large models, which are too slow for a call on any machine that Machine describes.
func WhisperModels() Catalogue {
	return Catalogue{
		{"tiny", 75 * mebibyte, "bd577a113a864445d4c299885e0cb97d4ba92b5f"},
		{"tiny.en", 75 * mebibyte, "c78c86eb1a8faa21b369bcd33207cc90d64ae9df"},
		{"base", 142 * mebibyte, "465707469ff3a37a2b9b8d8f89f2f99de7299dac"},
		{"base.en", 142 * mebibyte, "137c40403d78fd54d454da0f9bd998f78703390c"},
		{"small", 466 * mebibyte, "55356645c2b361a969dfd0ef2c5a50d530afd8d5"},
		{"small.en", 466 * mebibyte, "db8a495a91d927739e50b3fc1cc4c6b8f6c2d022"},
		{"medium", 1.5 * gibibyte, "fd9727b6e1217c2f614f9b698455c4ffd82463b4"},
		{"medium.en", 1.5 * gibibyte, "8c30f0e44ce9560643ebd10bbe50cd20eafd3723"},
		{"large-v3-turbo", 1.5 * gibibyte, "4af2b29d7ec73d781377bfd1758ca957a807e941"},
		{"large-v3-turbo-q5_0", 547 * mebibyte, "e050f7970618a659205450ad97eb95a18d69c9ee"},
	}
}

// Names lists those of the models.
func (c Catalogue) Names() []string {
	var names []string
	for _, model := range c {
		names = append(names, model.Name)
	}
	return names
}

// Find returns the model with a name, which may be given as that of its file.
func (c Catalogue) Find(name string) (Published, error) {
	for _, model := range c {
		if name == model.Name || name == model.File() {
			return model, nil
		}
	}
	return Published{}, fmt.Errorf("there is no model %q to fetch; choose one of %s", text.Clip(name, 40), strings.Join(c.Names(), ", "))
}

// File is the name of its file, both on the server and here.
func (p Published) File() string { return modelPrefix + p.Name + modelSuffix }
