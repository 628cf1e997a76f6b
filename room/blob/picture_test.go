package blob_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"runtime"
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room/blob"
)

// pngOfSize returns a small PNG whose header says that it is square, with a side of some pixels.
func pngOfSize(t *testing.T, side uint32, depth, interlace byte) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewNRGBA(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	raw := file.Bytes()
	binary.BigEndian.PutUint32(raw[16:], side)
	binary.BigEndian.PutUint32(raw[20:], side)
	raw[24], raw[28] = depth, interlace
	binary.BigEndian.PutUint32(raw[29:], crc32.ChecksumIEEE(raw[12:29]))
	return raw
}

// progressiveJPEG is the same for a JPEG.
func progressiveJPEG(t *testing.T, side uint16) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil); err != nil {
		t.Fatal(err)
	}
	raw := file.Bytes()
	frame := bytes.Index(raw, []byte{0xff, 0xc0})
	scan := bytes.Index(raw, []byte{0xff, 0xda})
	raw[frame+1] = 0xc2
	binary.BigEndian.PutUint16(raw[frame+5:], side)
	binary.BigEndian.PutUint16(raw[frame+7:], side)
	raw[scan+12] = 0 // its last coefficient
	return raw
}

// understatedWebP has a canvas of one pixel, and in it a lossless frame with a side of 4,096.
func understatedWebP() []byte {
	canvas := slices.Concat([]byte("VP8X\x0a\x00\x00\x00"), make([]byte, 10))
	frame := []byte("VP8L\x0e\x00\x00\x00\x2f\xff\xcf\xff\x03\x88\x88\x08\x00\x00\x00\x00\x00\x00")
	return slices.Concat([]byte("RIFF\x2c\x00\x00\x00WEBP"), canvas, frame)
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestACostlyPictureIsRefusedBeforeItIsDecoded(t *testing.T) {
	for name, file := range map[string][]byte{
		"49 megapixels": pngOfSize(t, 7000, 8, 0), "16 bits": pngOfSize(t, 4000, 16, 0), "interlaced": pngOfSize(t, 4000, 8, 1),
		"progressive": progressiveJPEG(t, 4000), "understated": understatedWebP(),
	} {
		var err error
		used := allocatedBy(func() { _, err = blob.Scale(bytes.NewReader(file), image.Pt(48, 20)) })
		if err == nil || used > 8<<20 {
			t.Errorf("%s took %d MiB, and gave the error %v", name, used>>20, err)
		}
	}
}

func TestScalingTakesLittleMoreThanThePicture(t *testing.T) {
	red := color.NRGBA{R: 255, A: 255}
	source := image.NewNRGBA(image.Rect(0, 0, 1000, 1000))
	draw.Draw(source, image.Rect(500, 0, 1000, 1000), image.NewUniform(red), image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := png.Encode(&file, source); err != nil {
		t.Fatal(err)
	}
	for _, side := range []int{20, 800, 1000} {
		var scaled []byte
		used := allocatedBy(func() { scaled = crew.Must(blob.Scale(bytes.NewReader(file.Bytes()), image.Pt(side, side)))(t) })
		if used > 24<<20 {
			t.Errorf("a side of %d took %d MiB", side, used>>20)
		}
		got := crew.Must(png.Decode(bytes.NewReader(scaled)))(t)
		if got.Bounds().Dx() != side || got.At(side-1, side-1) != red || got.At(0, 0) != (color.NRGBA{}) {
			t.Errorf("a side of %d gave %v, from %v to %v", side, got.Bounds(), got.At(0, 0), got.At(side-1, side-1))
		}
	}
}
