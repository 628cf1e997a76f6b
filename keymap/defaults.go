package keymap

import "strings"

// The actions. Their values are their names in keys.yaml.
const (
	Jump           Action = "jump"
	JumpToDate     Action = "jump-to-date"
	Palette        Action = "palette"
	SearchHere     Action = "search-here"
	SearchAll      Action = "search"
	Answer         Action = "answer"
	Previous       Action = "previous"
	Next           Action = "next"
	PreviousUnread Action = "previous-unread"
	NextUnread     Action = "next-unread"
	GoBack         Action = "go-back"
	GoForward      Action = "go-forward"
	Row            Action = "row"
	ToList         Action = "list"
	Unreads        Action = "unreads"
	Threads        Action = "threads"
	Directs        Action = "dms"
	Activity       Action = "activity"
	Spaces         Action = "spaces"
	People         Action = "people"
	Later          Action = "later"
	Details        Action = "details"
	TeamMenu       Action = "team-menu"
	YouMenu        Action = "you"
	Diff           Action = "diff"
	Files          Action = "files"
	Shell          Action = "shell"
	AgentScreen    Action = "agent-screen"
	Attach         Action = "attach"
	ReadAll        Action = "read-all"
	ToggleList     Action = "toggle-list"
	Close          Action = "close-thread"
	MuteCall       Action = "mute-call"
	PageUp         Action = "page-up"
	PageDown       Action = "page-down"
	Newest         Action = "newest"
	Keys           Action = "keys"
	Clear          Action = "clear"
	Quit           Action = "quit"
	Send           Action = "send"
	Interrupt      Action = "interrupt"
	Broadcast      Action = "broadcast"
	Paste          Action = "paste"
	NewLine        Action = "new-line"
	Browse         Action = "browse"
	Editor         Action = "editor"
	Back           Action = "back"
	Bold           Action = "bold"
	Italic         Action = "italic"
	Strike         Action = "strike"
	Code           Action = "code"
	CodeBlock      Action = "code-block"
	Link           Action = "link"
	Quote          Action = "quote"
	Bullets        Action = "bullets"
	Numbers        Action = "numbers"
	EditLast       Action = "edit-last"
	Down           Action = "down"
	Up             Action = "up"
	ToField        Action = "field"
	Write          Action = "write"
	Thread         Action = "thread"
	React          Action = "react"
	Forward        Action = "forward"
	QuoteReply     Action = "quote-reply"
	Copy           Action = "copy"
	CopyCode       Action = "copy-code"
	ViewCode       Action = "view-code"
	Edit           Action = "edit"
	Delete         Action = "delete"
	Pin            Action = "pin"
	Save           Action = "save"
	Remind         Action = "remind"
	MarkUnread     Action = "mark-unread"
	OpenLink       Action = "open"
	Unfold         Action = "unfold"
	OpenLog        Action = "log"
	Menu           Action = "menu"
	Enter          Action = "enter"
	Fold           Action = "fold"
	About          Action = "about"
	Star           Action = "star"
	SortList       Action = "sort"
	UnreadOnly     Action = "unread-only"
	PaneDown       Action = "pane-down"
	PaneUp         Action = "pane-up"
	PaneReadOn     Action = "pane-read-on"
	PaneNext       Action = "pane-next"
	PaneOpen       Action = "pane-open"
	PaneReply      Action = "pane-reply"
	PaneSelect     Action = "pane-select"
	PaneDone       Action = "pane-done"
	PaneUndo       Action = "pane-undo"
	PaneFilter     Action = "pane-filter"
	PaneCommands   Action = "pane-commands"
	PaneKeys       Action = "pane-keys"
	PaneClose      Action = "pane-close"
	Board          Action = "work"
	BoardDown      Action = "work-down"
	BoardUp        Action = "work-up"
	BoardOpen      Action = "work-open"
	BoardReview    Action = "work-review"
	BoardLand      Action = "work-land"
	BoardStop      Action = "work-stop"
	BoardDiscard   Action = "work-discard"
	BoardMine      Action = "work-mine"
	BoardClose     Action = "work-close"
	ReviewDown     Action = "review-down"
	ReviewUp       Action = "review-up"
	ReviewPageDown Action = "review-page-down"
	ReviewPageUp   Action = "review-page-up"
	ReviewTop      Action = "review-top"
	ReviewEnd      Action = "review-end"
	ReviewNextHunk Action = "review-next-hunk"
	ReviewPrevHunk Action = "review-previous-hunk"
	ReviewNext     Action = "review-next"
	ReviewPrevious Action = "review-previous"
	ReviewFiles    Action = "review-files"
	ReviewViewed   Action = "review-viewed"
	ReviewFold     Action = "review-fold"
	ReviewMore     Action = "review-more"
	ReviewSearch   Action = "review-search"
	ReviewSplit    Action = "review-split"
	ReviewScope    Action = "review-scope"
	ReviewReload   Action = "review-reload"
	ReviewSelect   Action = "review-select"
	ReviewComment  Action = "review-comment"
	ReviewNextNote Action = "review-next-comment"
	ReviewResolve  Action = "review-resolve"
	ReviewFix      Action = "review-fix"
	ReviewApprove  Action = "review-approve"
	ReviewLand     Action = "review-land"
	ReviewPropose  Action = "review-pr"
	ReviewKeys     Action = "review-keys"
	ReviewBack     Action = "review-back"
	ReviewClose    Action = "review-close"
	NextChoice     Action = "next-choice"
	PreviousChoice Action = "previous-choice"
	Choose         Action = "choose"
	Dismiss        Action = "dismiss"
)

func keys(list string) []string { return strings.Split(list, ", ") }

func digits(prefixes ...string) (all []string) {
	for _, prefix := range prefixes {
		for _, digit := range "123456789" {
			all = append(all, prefix+string(digit))
		}
	}
	return all
}

// Default returns teamroom's own keys.
func Default() Map {
	return Map{
		{Anywhere, Jump, keys("ctrl+k, ctrl+t, super+k, super+t"), "Jump to a space, person, agent or thread"},
		{Anywhere, Palette, keys("ctrl+p, shift+super+p, ctrl+shift+p"), "Commands"},
		{Anywhere, SearchHere, keys("ctrl+f, super+f"), "Search this conversation"},
		{Anywhere, SearchAll, keys("ctrl+g, super+g"), "Search everywhere"},
		{Anywhere, Answer, keys("ctrl+x y"), "Answer what is waiting for you"},
		{Anywhere, Previous, keys("alt+up"), "Previous conversation"},
		{Anywhere, Next, keys("alt+down"), "Next conversation"},
		{Anywhere, PreviousUnread, keys("alt+shift+up"), "Previous unread conversation"},
		{Anywhere, NextUnread, keys("ctrl+n, alt+shift+down"), "Next unread conversation"},
		{Anywhere, GoBack, keys("ctrl+x [, super+["), "Go back"},
		{Anywhere, GoForward, keys("ctrl+x ], super+]"), "Go forward"},
		{Anywhere, Row, digits("ctrl+x ", "alt+", "super+"), "Open a sidebar row by its number"},
		{Anywhere, ToList, keys("ctrl+x h, shift+tab, super+h"), "Go to the sidebar"},
		{Anywhere, Board, keys("ctrl+x j"), "Work board"},
		{Anywhere, Unreads, keys("ctrl+x a, shift+super+a, ctrl+shift+a"), "Unreads"},
		{Anywhere, Threads, keys("ctrl+x t, shift+super+t, ctrl+shift+t"), "Threads"},
		{Anywhere, Directs, keys("ctrl+x k, shift+super+k, ctrl+shift+k"), "Direct messages"},
		{Anywhere, Activity, keys("ctrl+x m, shift+super+m, ctrl+shift+m"), "Activity: mentions and replies for you"},
		{Anywhere, Spaces, keys("ctrl+x l, shift+super+l, ctrl+shift+l"), "Browse spaces"},
		{Anywhere, People, keys("ctrl+x e, shift+super+e, ctrl+shift+e"), "People and agents"},
		{Anywhere, Later, keys("ctrl+x s, shift+super+s, ctrl+shift+s"), "Later: saved and scheduled"},
		{Anywhere, Details, keys("ctrl+x i, shift+super+i, ctrl+shift+i"), "Details of this conversation"},
		{Anywhere, TeamMenu, keys("ctrl+x g"), "Team menu"},
		{Anywhere, YouMenu, keys("ctrl+x u"), "Your status and notifications"},
		{Anywhere, Attach, keys("ctrl+x o, super+o"), "Attach a file"},
		{Anywhere, ReadAll, keys("ctrl+x r, shift+esc"), "Mark everything read"},
		{Anywhere, ToggleList, keys("ctrl+x b"), "Hide or show the sidebar"},
		{Anywhere, Close, keys("ctrl+x ., super+."), "Close the thread"},
		{Anywhere, MuteCall, keys("ctrl+x space, shift+super+space, ctrl+shift+space"), "Mute or unmute the call"},
		{Anywhere, PageUp, keys("pgup"), "Scroll up"},
		{Anywhere, PageDown, keys("pgdown"), "Scroll down"},
		{Anywhere, Diff, keys("ctrl+x d"), "Review this thread's work"},
		{Anywhere, Files, keys("ctrl+x v"), "Files changed in this thread"},
		{Anywhere, Shell, keys("ctrl+x x"), "Shell in this thread's worktree"},
		{Anywhere, AgentScreen, keys("ctrl+x c"), "Open the agent's own CLI in this thread's worktree"},
		{Anywhere, JumpToDate, nil, "Jump to a date"},
		{Anywhere, Newest, keys("ctrl+x n, ctrl+end"), "Newest message"},
		{Anywhere, Keys, keys("ctrl+_, ctrl+/, super+/"), "Keys and shortcuts"},
		{Anywhere, Clear, keys("ctrl+c"), "Clear the message box; twice to quit"},
		{Anywhere, Quit, keys("ctrl+x w, super+w"), "Quit; sync and agents keep running"},

		{Field, Send, keys("enter"), "Send"},
		{Field, Interrupt, keys("ctrl+s, ctrl+x enter"), "Interrupt the agent and send"},
		{Field, Broadcast, keys("ctrl+x p"), "Also send this reply to the space"},
		{Field, Paste, keys("ctrl+v"), "Paste a picture or text"},
		{Field, NewLine, keys("ctrl+j, alt+enter, shift+enter"), "New line"},
		{Field, Browse, keys("tab"), "Select a message, or complete a word"},
		{Field, Editor, keys("ctrl+x ctrl+e"), "Write in your editor"},
		{Field, Back, keys("esc"), "Close what is open, or mark read"},
		{Field, Bold, keys("ctrl+x f b, super+b"), "Bold"},
		{Field, Italic, keys("ctrl+x f i, super+i"), "Italic"},
		{Field, Strike, keys("ctrl+x f x, shift+super+x, ctrl+shift+x"), "Strikethrough"},
		{Field, Code, keys("ctrl+x f c, shift+super+c, ctrl+shift+c"), "Code"},
		{Field, CodeBlock, keys("ctrl+x f k, alt+shift+super+c, ctrl+alt+shift+c"), "Code block"},
		{Field, Link, keys("ctrl+x f u, shift+super+u, ctrl+shift+u"), "Make a link"},
		{Field, Quote, keys("ctrl+x f 9, shift+super+9, ctrl+shift+9"), "Blockquote"},
		{Field, Bullets, keys("ctrl+x f 8, shift+super+8, ctrl+shift+8"), "Bulleted list"},
		{Field, Numbers, keys("ctrl+x f 7, shift+super+7, ctrl+shift+7"), "Numbered list"},

		{EmptyField, EditLast, keys("up"), "Edit your last message"},
		{EmptyField, Keys, keys("?"), "Keys and shortcuts"},
		{EmptyField, ToggleList, keys("super+b"), "Hide or show the sidebar"},

		{Browsing, Down, keys("j, down"), "Down"},
		{Browsing, Up, keys("k, up"), "Up"},
		{Browsing, NextUnread, keys("n"), "Next unread conversation"},
		{Browsing, ToList, keys("h"), "Go to the sidebar"},
		{Browsing, Row, digits(""), "Open a sidebar row by its number"},
		{Browsing, SearchAll, keys("/"), "Search everywhere"},
		{Browsing, Keys, keys("?"), "Keys and shortcuts"},
		{Browsing, ToField, keys("esc, tab"), "Back to the message box"},
		{Browsing, Write, keys("q"), "Write a message"},

		{InHand, Thread, keys("t, enter"), "Reply in thread, or open a card"},
		{InHand, React, keys("r"), "React"},
		{InHand, Forward, keys("f"), "Forward"},
		{InHand, QuoteReply, keys("b, >"), "Quote in a reply"},
		{InHand, Copy, keys("c"), "Copy text"},
		{InHand, CopyCode, keys("y"), "Copy code block"},
		{InHand, ViewCode, keys("v"), "View code unwrapped"},
		{InHand, Edit, keys("e"), "Edit"},
		{InHand, Delete, keys("d, delete, backspace"), "Delete message…"},
		{InHand, Pin, keys("p"), "Pin or unpin"},
		{InHand, Save, keys("a"), "Save for later, or unsave"},
		{InHand, Remind, keys("m"), "Remind me in an hour"},
		{InHand, MarkUnread, keys("u"), "Mark unread from here"},
		{InHand, OpenLink, keys("o"), "Open link, file or poll"},
		{InHand, Unfold, keys("space"), "Expand or collapse a long message"},
		{InHand, OpenLog, keys("l"), "Open the log of an agent's answer"},
		{InHand, Menu, keys("."), "Message menu"},

		{InList, Enter, keys("enter, l"), "Open the selected row"},
		{InList, Fold, keys("space"), "Fold the section"},
		{InList, About, keys("."), "Details of the selected row"},
		{InList, Star, keys("s"), "Star or unstar the selected row"},
		{InList, SortList, keys("o"), "Sort the sidebar…"},
		{InList, UnreadOnly, keys("u"), "Show only unread rows, or all"},

		{InPane, PaneDown, keys("j, down"), "Down"},
		{InPane, PaneUp, keys("k, p, up"), "Up"},
		{InPane, PaneReadOn, keys("space"), "Mark the page read and read on; at the end, go to the next"},
		{InPane, PaneNext, keys("n"), "Skip to the next unread, or the next result"},
		{InPane, PaneOpen, keys("enter"), "Open, and go to the message box"},
		{InPane, PaneReply, keys("r"), "Reply; to one message, in its thread"},
		{InPane, PaneSelect, keys("m, tab"), "Select a message of the conversation"},
		{InPane, PaneDone, keys("e"), "Mark done, and go to the next"},
		{InPane, PaneUndo, keys("z"), "Undo the last that was marked done"},
		{InPane, PaneFilter, keys("f"), "Next filter, or change the search"},
		{InPane, PaneCommands, keys("/"), "Commands"},
		{InPane, PaneKeys, keys("?"), "Keys and shortcuts"},
		{InPane, PaneClose, keys("q, esc, ctrl+c"), "Close"},

		{OnBoard, BoardDown, keys("j, down"), "Down"},
		{OnBoard, BoardUp, keys("k, up"), "Up"},
		{OnBoard, BoardOpen, keys("enter"), "Open the work's thread"},
		{OnBoard, BoardReview, keys("r"), "Review its changes"},
		{OnBoard, BoardLand, keys("l"), "Land the work"},
		{OnBoard, BoardStop, keys("s"), "Stop the agent"},
		{OnBoard, BoardDiscard, keys("d"), "Discard the work"},
		{OnBoard, BoardMine, keys("m, tab"), "Show your work, or everyone's"},
		{OnBoard, BoardClose, keys("q, esc, ctrl+c"), "Close"},

		{InReview, ReviewDown, keys("j, down"), "Down"},
		{InReview, ReviewUp, keys("k, up"), "Up"},
		{InReview, ReviewPageDown, keys("pgdown, d"), "Down a page"},
		{InReview, ReviewPageUp, keys("pgup, u"), "Up a page"},
		{InReview, ReviewTop, keys("g, home"), "Go to the top"},
		{InReview, ReviewEnd, keys("G, end"), "Go to the end"},
		{InReview, ReviewNextHunk, keys("]"), "Next hunk"},
		{InReview, ReviewPrevHunk, keys("["), "Previous hunk"},
		{InReview, ReviewNext, keys("n"), "Next file, or next match of a search"},
		{InReview, ReviewPrevious, keys("p, N"), "Previous file, or previous match"},
		{InReview, ReviewFiles, keys("tab, o"), "Go to a file"},
		{InReview, ReviewViewed, keys("space, w"), "Mark or unmark the file as viewed"},
		{InReview, ReviewFold, keys("enter"), "Fold or unfold the file"},
		{InReview, ReviewMore, keys("e"), "Show more lines around the changes"},
		{InReview, ReviewSearch, keys("/"), "Search"},
		{InReview, ReviewSplit, keys("s"), "Switch between side by side and unified"},
		{InReview, ReviewScope, keys("t"), "Show the whole branch, one turn, or what is new to you"},
		{InReview, ReviewReload, keys("r"), "Show the newest changes"},
		{InReview, ReviewSelect, keys("v"), "Select lines from here"},
		{InReview, ReviewComment, keys("c"), "Comment on the line or the selection"},
		{InReview, ReviewNextNote, keys("m"), "Next comment"},
		{InReview, ReviewResolve, keys("x"), "Resolve or reopen the comment"},
		{InReview, ReviewFix, keys("f"), "Send the open comments to the agent"},
		{InReview, ReviewApprove, keys("a"), "Approve the changes"},
		{InReview, ReviewLand, keys("l"), "Land the changes"},
		{InReview, ReviewPropose, keys("P"), "Open a pull request"},
		{InReview, ReviewKeys, keys("?, h"), "Show all review keys"},
		{InReview, ReviewBack, keys("esc"), "End the selection or the search, or close"},
		{InReview, ReviewClose, keys("q, ctrl+c"), "Close"},

		{Filtering, NextChoice, keys("down, ctrl+n, super+j"), "Down"},
		{Filtering, PreviousChoice, keys("up, ctrl+p, super+k"), "Up"},
		{Filtering, Choose, keys("enter"), "Choose"},
		{Filtering, Dismiss, keys("esc, ctrl+c"), "Close"},
	}
}
