package blob

import (
	"bytes"
	"errors"
	"image"
	_ "image/gif"  // a format that is drawn
	_ "image/jpeg" // the same
	"image/png"
	"io"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // the same
)

// maxPixels is the size of the largest picture that is drawn.
const maxPixels = 50_000_000

// Drawable reports whether a picture's size is within the limit.
func Drawable(width, height int) bool { return width > 0 && height > 0 && width <= maxPixels/height }

var errNoPicture = errors.New("it is damaged or too large to draw")

// Scale returns a picture as a PNG that is no larger than a size. It goes by the
// file, whatever its message says of it.
func Scale(r io.Reader, within image.Point) ([]byte, error) {
	var head bytes.Buffer
	if size, _, err := image.DecodeConfig(io.TeeReader(r, &head)); err != nil || !Drawable(size.Width, size.Height) {
		return nil, errNoPicture
	}
	source, _, err := image.Decode(io.MultiReader(&head, r))
	if err != nil {
		return nil, errNoPicture
	}
	size := source.Bounds().Size()
	factor := min(1, float64(within.X)/float64(size.X), float64(within.Y)/float64(size.Y))
	scaled := image.NewNRGBA(image.Rect(0, 0, max(1, int(float64(size.X)*factor)), max(1, int(float64(size.Y)*factor))))
	draw.BiLinear.Scale(scaled, scaled.Bounds(), source, source.Bounds(), draw.Src, nil)
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, scaled)
	return out.Bytes(), err
}
