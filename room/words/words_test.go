package words_test

import (
	"strings"
	"testing"

	"teamroom/room/words"
)

func TestNamesInCodeHaveParts(t *testing.T) {
	for text, want := range map[string]string{
		"TestGustRounding":      "Test Gust Rounding",
		"newHTTPServer":         "new HTTP Server",
		"TestAReply":            "Test A Reply",
		"parseURLs IPv6":        "parse URLs IPv 6",
		"sha256sum 2fa ed25519": "sha 256 sum 2 fa ed 25519",
		"gust_speed a-b x/y.go": "gust speed a b x y go",
		"Plain LOUD 3fa9c2 e2e": "Plain LOUD 3fa9c2 e2e",
		"größeÄnderung 東京":      "größe Änderung 東 京",
		"cafe\u0301Noir":        "cafe\u0301 Noir",
	} {
		var got []string
		for _, part := range words.InParts(text, words.Split(text)) {
			got = append(got, text[part.Start:part.End])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has the parts %q", text, got)
		}
	}
}

// The search index holds stems. If this fails after an update of the stemmer, raise the index's format.
func TestStemsAreThoseInTheIndex(t *testing.T) {
	for stem, forms := range map[string]string{
		"migrat": "migrate migration migrating migrated", "databas": "database databases", "run": "run runs running",
		"happi": "happy happiness", "hope": "hope hoping hopeful", "die": "die dying died", "sky": "sky skies",
		"possibl": "possible possibility", "add": "add adds", "ad": "added", "univers": "universe university",
		"news": "news", "größen": "größen", "v2s": "v2s",
	} {
		for form := range strings.FieldsSeq(forms) {
			if got := words.Stem(form); got != stem || !strings.HasPrefix(form, words.Root(stem)) {
				t.Errorf("%s has the stem %s, want %s", form, got, stem)
			}
		}
	}
}

func FuzzAWordBeginsWithTheRootOfItsStem(f *testing.F) {
	for word := range strings.FieldsSeq("lying tying skis idly ugly cries rationalization sensitivities analogies fluently luxuriated") {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, word := range words.InParts(text, words.Split(text)) {
			if stem := words.Stem(word.Term); !strings.HasPrefix(word.Term, words.Root(stem)) {
				t.Errorf("%s has the stem %s", word.Term, stem)
			}
		}
	})
}
