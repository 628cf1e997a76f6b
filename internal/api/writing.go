package api

// The commands that help to write a request in the message box. Each is about the caller's open conversation.
// One that streams gives what it has at once, and gives it again if a fresh look was due.
var (
	// ProjectPaths streams the paths of the project's files and folders that best match some letters.
	ProjectPaths = Command[PathQuery, []string]{Spec{Name: "project paths", Hidden: true, Repeatable: true, Slow: true}}
	// AgentCommands streams the commands and skills of the agent that a message would be for.
	AgentCommands = Command[MessageText, OwnCommands]{Spec{Name: "agent commands", Hidden: true, Repeatable: true, Slow: true}}
	// CheckAgentCommand says why a message cannot be sent as its agent's command.
	// The code is CodeNoCommands if it can only be text.
	CheckAgentCommand = Command[MessageText, None]{Spec{Name: "check agent command", Hidden: true, Repeatable: true, Slow: true}}
)

// PathQuery is letters that a path has, in their order.
type PathQuery struct {
	Letters string
}

// MessageText is a message that is being written, or its start.
type MessageText struct {
	Text string
}

// OwnCommands is the slash commands and skills of an agent of yours.
type OwnCommands struct {
	// Agent is its name without yours, such as "claude".
	Agent    string
	Commands []OwnCommand
}

// OwnCommand is one of them. Its name has no slash.
type OwnCommand struct {
	Name, Description string
}
