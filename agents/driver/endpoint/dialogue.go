package endpoint

import (
	"context"
	"strings"

	"teamroom/agents/driver"
)

// waitingReplies returns what people have written since it was last called. A turn that is stopped takes none.
func (r *run) waitingReplies(ctx context.Context) []driver.Reply {
	var replies []driver.Reply
	for r.Attended && ctx.Err() == nil {
		select {
		case reply := <-r.host.Replies():
			replies = append(replies, reply)
		default:
			return replies
		}
	}
	return replies
}

// take adds replies to the conversation.
func (r *run) take(replies []driver.Reply) {
	for _, reply := range replies {
		taken := message{Role: "user", Content: hide(reply.Text, r.keys...), Steers: true, pictures: reply.Pictures}
		r.history.Messages = append(r.history.Messages, taken)
		r.host.Taken(reply.ID)
	}
}

// toDoMarks has the states of a to-do list's lines, by how they begin.
var toDoMarks = map[string]driver.ToDoState{"[ ]": driver.Pending, "[>]": driver.InProgress, "[x]": driver.Done}

// toDoTool returns the tool by which the model shows its to-do list.
func toDoTool(host driver.Watcher) driver.Tool {
	const description = "For long work, show your whole to-do list: a line for each item, after [ ], [>] while you do it, or [x]."
	return driver.TextTool("todo", description, []string{"list"}, func(_ context.Context, in map[string]string) (string, error) {
		host.ToDo(parseToDo(in["list"]))
		return "Shown.", nil
	})
}

func parseToDo(list string) []driver.ToDoItem {
	var items []driver.ToDoItem
	for line := range strings.Lines(list) {
		item := driver.ToDoItem{Text: strings.TrimPrefix(strings.TrimSpace(line), "- "), State: driver.Pending}
		for mark, state := range toDoMarks {
			if strings.HasPrefix(strings.ToLower(item.Text), mark) {
				item = driver.ToDoItem{Text: strings.TrimSpace(item.Text[len(mark):]), State: state}
				break
			}
		}
		if item.Text != "" {
			items = append(items, item)
		}
	}
	return items
}
