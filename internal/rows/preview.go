package rows

import "teamroom/internal/base/markup"

// Preview is as much of a message's text as a sheet's row could show, without its markup.
func Preview(words string) string { return markup.Plain(Snippet(words)) }
