package named

import (
	"fmt"
	"strings"
	"testing"
)

func TestValuesComeByOrderAndThenAsAdded(t *testing.T) {
	var list List[int]
	list.AddAt(20, "last", 1)
	list.AddAt(10, "second", 2)
	list.Add("first", 3)
	list.AddAt(10, "third", 4)

	var got []string
	for name, value := range list.All() {
		got = append(got, fmt.Sprint(name, "=", value))
	}
	if want := "first=3 second=2 third=4 last=1"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if value, found := list.Get("third"); !found || value != 4 {
		t.Errorf("third is %d, found: %t", value, found)
	}
}

func TestARepeatedNamePanics(t *testing.T) {
	var list List[int]
	list.Add("poll", 1)
	defer func() {
		if message := fmt.Sprint(recover()); !strings.Contains(message, `"poll" is registered twice`) {
			t.Errorf("got %s", message)
		}
	}()
	list.AddAt(10, "poll", 2)
}
