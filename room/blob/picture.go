package blob

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	_ "image/gif"  // a format that is drawn
	_ "image/jpeg" // the same
	"image/png"
	"io"
	"runtime/debug"
	"sync"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/riff"
	_ "golang.org/x/image/webp" // the same
)

// Limits on a picture that is drawn. A small file can hold a large picture.
const (
	maxPixels = 50_000_000
	// maxDecoded is the most bytes that decoding it may take.
	maxDecoded = 100_000_000
	// maxHeader is how far into the file its size may be.
	maxHeader = 4 << 20
)

// Drawable reports whether a picture's size is within the limit.
func Drawable(width, height int) bool { return width > 0 && height > 0 && width <= maxPixels/height }

var errNoPicture = errors.New("it is damaged or too large to draw")

// header is the start of a picture's file, and what that says.
type header struct {
	image.Config
	format string
	raw    []byte
	// lossyWebP says that it is a WebP which is neither lossless nor transparent.
	lossyWebP bool
}

// readHeader reads the start of a picture, and refuses one that is over the limits.
func readHeader(r io.Reader) (header, error) {
	var raw bytes.Buffer
	start := io.TeeReader(io.LimitReader(r, maxHeader), &raw)
	config, format, err := image.DecodeConfig(start)
	h := header{Config: config, format: format}
	if format == "webp" {
		h.lossyWebP = isLossyWebP(io.MultiReader(bytes.NewReader(raw.Bytes()), start))
	}
	h.raw = raw.Bytes()
	if err != nil || !Drawable(h.Width, h.Height) || h.decodedSize() > maxDecoded {
		return header{}, errNoPicture
	}
	return h, nil
}

// decodedSize is about how many bytes decoding the picture takes.
func (h header) decodedSize() float64 {
	pixels := float64(h.Width * h.Height)
	switch h.format {
	case "png":
		return pixels * h.pngBytesPerPixel()
	case "jpeg":
		return pixels * h.jpegBytesPerPixel()
	case "gif":
		return pixels * 2 // an interlaced one is copied
	}
	if h.lossyWebP {
		return pixels * 2
	}
	return pixels * 8 // a lossless WebP is copied
}

// isLossyWebP goes by the first chunk with pixels, as the decoder does.
func isLossyWebP(r io.Reader) bool {
	_, chunks, err := riff.NewReader(r)
	if err != nil {
		return false
	}
	for {
		id, _, _, err := chunks.Next()
		if err != nil {
			return false
		}
		switch string(id[:]) {
		case "VP8 ":
			return true
		case "VP8L", "ALPH":
			return false
		}
	}
}

func (h header) pngBytesPerPixel() float64 {
	const depthAt, interlaceAt = 24, 28
	size := 4.0 // even a grey one, as it may have a transparent shade
	if _, indexed := h.ColorModel.(color.Palette); indexed {
		size = 1
	}
	if h.raw[depthAt] == 16 {
		size = 8
	}
	if h.raw[interlaceAt] != 0 {
		size *= 2
	}
	return size
}

// jpegBytesPerPixel goes by the frame header, which the decoder does not pass on.
func (h header) jpegBytesPerPixel() float64 {
	const (
		progressive = 0xc2
		// The frame header has FF, its kind, a length, the depth, the size, a count of components and 3 bytes for each.
		kindAt, sizeAt, countAt, samplingAt, length = 1, 5, 9, 11, 12
		// worst is a progressive picture of four components.
		worst = 25.0
	)
	size := binary.BigEndian.AppendUint32(nil, uint32(h.Height<<16|h.Width))
	most := 0.0
	// Metadata may hold what looks like a frame header too, so the costliest counts.
	for i := 0; i+length <= len(h.raw); i++ {
		frame := h.raw[i:]
		if frame[0] != 0xff || frame[kindAt] < 0xc0 || frame[kindAt] > progressive || !bytes.HasPrefix(frame[sizeAt:], size) {
			continue
		}
		samples := float64(frame[countAt])
		if samples == 3 && frame[samplingAt] == 0x22 {
			samples = 1.5 // colour at half the resolution, as cameras save it
		} else if samples == 3 && frame[samplingAt] == 0x21 {
			samples = 2
		}
		cost := samples
		if frame[kindAt] == progressive {
			cost += 4 * samples
		}
		if h.ColorModel != color.YCbCrModel && h.ColorModel != color.GrayModel {
			cost += 4 // it is converted in a copy
		}
		most = max(most, cost)
	}
	if most == 0 {
		return worst
	}
	return most
}

// decoding lets one picture be in memory at a time.
var decoding sync.Mutex

// Scale returns a picture as a PNG that is no larger than a size. It goes by the
// file, whatever its message says of it.
func Scale(r io.Reader, within image.Point) ([]byte, error) {
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	decoding.Lock()
	defer decoding.Unlock()
	if h.decodedSize() > maxDecoded/4 {
		defer debug.FreeOSMemory() // or the next would come on top of this one
	}
	source, _, err := image.Decode(io.MultiReader(bytes.NewReader(h.raw), r))
	if err != nil || source.Bounds().Empty() {
		return nil, errNoPicture
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, shrink(source, within))
	return out.Bytes(), err
}

// shrink fits a picture within a size.
func shrink(source image.Image, within image.Point) image.Image {
	// oversample is how many pixels across are averaged for one, at most.
	const oversample = 4
	size := source.Bounds().Size()
	factor := min(1, float64(within.X)/float64(size.X), float64(within.Y)/float64(size.Y))
	wanted := image.Pt(max(1, int(float64(size.X)*factor)), max(1, int(float64(size.Y)*factor)))
	if wanted == size {
		return resample(draw.NearestNeighbor, source, size) // or a JPEG would be encoded with 16 bits
	}
	if factor < 0.5/oversample {
		source = resample(draw.ApproxBiLinear, source, wanted.Mul(oversample))
	}
	return resample(draw.BiLinear, source, wanted)
}

// resample uses Transform, as a kernel's Scale keeps 32 bytes for each pixel of a half-scaled copy.
func resample(method draw.Transformer, source image.Image, size image.Point) image.Image {
	from := source.Bounds()
	x := float64(size.X) / float64(from.Dx())
	y := float64(size.Y) / float64(from.Dy())
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	method.Transform(scaled, f64.Aff3{x, 0, -x * float64(from.Min.X), 0, y, -y * float64(from.Min.Y)}, source, from, draw.Src, nil)
	return scaled
}
