package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"teamroom/agents/driver"
)

const questionTool = "AskUserQuestion"

// question is one of those in the input of questionTool.
type question struct {
	Text     string          `json:"question"`
	Options  []driver.Option `json:"options"`
	Multiple bool            `json:"multiSelect"`
}

// ask puts the model's questions to the thread. It returns the tool's input with the answers added, which is how Claude Code takes them.
func ask(ctx context.Context, host driver.Dialogue, input json.RawMessage) (json.RawMessage, error) {
	var call struct {
		Questions json.RawMessage   `json:"questions"`
		Answers   map[string]string `json:"answers"`
	}
	if err := json.Unmarshal(input, &call); err != nil {
		return nil, err
	}
	var asked []question
	if err := json.Unmarshal(call.Questions, &asked); err != nil {
		return nil, err
	}
	var questions []driver.Question
	for _, one := range asked {
		questions = append(questions, driver.Question(one))
	}
	answers, err := host.Ask(ctx, questions)
	if err != nil {
		return nil, err
	}
	call.Answers = map[string]string{}
	for i, answer := range answers {
		call.Answers[asked[i].Text] = cmp.Or(strings.Join(answer.Chosen, ", "), answer.Words)
	}
	return json.Marshal(call)
}
