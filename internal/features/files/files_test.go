package files_test

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestAFileIsAttachedReadAndSaved(t *testing.T) {
	m := harness.New(t)
	m.Write("notes/plan.txt", "first\nsecond\n")
	m.Write("notes/.hidden", "")
	paths := harness.List(m, api.Complete, api.CompleteInput{Of: api.OfFile, Typed: "notes/"})
	if !slices.Equal(paths, []string{"notes/plan.txt"}) {
		t.Errorf("the folder completes to %q", paths)
	}
	staged := harness.Call(m, api.Attachable, api.FileInput{File: "~/notes/plan.txt"})
	m.Write("notes/plan.txt", "changed since")
	id := harness.Call(m, api.Say, api.SayInput{Files: []string{staged.Path}}).ID.String()

	if got := harness.Labels(m.Sheet(api.OpenSheet, id)); got != "Read plan.txt | Save plan.txt" {
		t.Errorf("the message offers %s", got)
	}
	if rows := m.Sheet(api.FileSheet, id+" 0").Rows; len(rows) != 3 || rows[2].Text != "second " {
		t.Errorf("the file shows as %+v", rows)
	}
	m.Run("get " + id + " --out saved")
	if saved := m.Read("saved/plan.txt"); saved != "first\nsecond\n" {
		t.Errorf("saved %q", saved)
	}
	m.Refuse("get "+m.Say("no file"), "that message has no files")
}

func TestAPictureIsListedAndScaled(t *testing.T) {
	m := harness.New(t)
	var encoded strings.Builder
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 400, 200))); err != nil {
		t.Fatal(err)
	}
	harness.Call(m, api.Say, api.SayInput{Files: []string{m.Write("chart.png", encoded.String())}})
	pictures := harness.List(m, api.Pictures, api.Place{Space: m.Overview().Home})
	if len(pictures) != 1 {
		t.Fatalf("the space has the pictures %+v", pictures)
	}
	scaled := harness.Call(m, api.Picture, api.PictureInput{PictureRef: pictures[0], Width: 100, Height: 100})
	size, _, err := image.DecodeConfig(bytes.NewReader(scaled))
	if err != nil || size.Width != 100 || size.Height != 50 {
		t.Errorf("it is scaled to %dx%d: %v", size.Width, size.Height, err)
	}
}

func TestNothingIsFetchedWithoutAKeyOrWithPreviewsOff(t *testing.T) {
	m := harness.New(t)
	m.Refuse("gif cats", "klipy_key")
	m.Run("config previews off")
	_, err := api.Preview.Call(t.Context(), m.Client, api.PreviewInput{Link: "http://127.0.0.1:1/", Unasked: true})
	if err == nil || !strings.Contains(err.Error(), "previews are off") {
		t.Errorf("got %v", err)
	}
}
