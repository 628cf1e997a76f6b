package story_test

import (
	"strings"
	"testing"

	"teamroom/internal/lab/story"
)

func TestAFlagsValueMayBeginWithADash(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Write("-1 draft.txt", "draft")
	rin.Run("say", "--file", "-1 draft.txt", "- first item")
	if link := rin.Run("link", "--text", "- first item"); !strings.HasSuffix(link, "text=-+first+item") {
		t.Errorf("the link is %s", link)
	}
}
