package api

// The commands that help to write a request in the message box. Each is about the caller's open conversation.
// One that streams gives what it has at once, and gives it again if a fresh look was due.
var (
	// ProjectPaths streams the paths of the project's files and folders that best match some letters.
	ProjectPaths = Command[PathQuery, []string]{Spec{Name: "project paths", Hidden: true, Repeatable: true, Slow: true}}
)

// PathQuery is letters that a path has, in their order.
type PathQuery struct {
	Letters string
}
