package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// QuestionToolName is that of QuestionTool.
const QuestionToolName = "ask_question"

const questionSchema = `{"type":"object","properties":{"question":{"type":"string"},` +
	`"options":{"type":"array","items":{"type":"string"},"description":"Answers to choose from. One in other words is always possible."},` +
	`"multiple":{"type":"boolean","description":"Whether several options may be chosen."}},"required":["question"]}`

// QuestionTool lets an agent that has no such tool of its own ask the people of its thread. It is for a turn that is Attended.
func QuestionTool(dialogue Dialogue) Tool {
	return Tool{
		Name:        QuestionToolName,
		Description: "Ask the person you work for a question, and wait for the answer. Use it when a choice is theirs to make.",
		Schema:      json.RawMessage(questionSchema),
		Run: func(ctx context.Context, arguments []byte) (string, error) {
			question, err := questionIn(arguments)
			if err != nil {
				return "", err
			}
			answers, err := dialogue.Ask(ctx, []Question{question})
			if err != nil {
				return "", err
			}
			if len(answers[0].Chosen) > 0 {
				return fmt.Sprintf("They chose %q.", answers[0].Chosen), nil
			}
			return "They answered: " + answers[0].Words, nil
		},
	}
}

func questionIn(arguments []byte) (Question, error) {
	var given struct {
		Question string
		Options  []string
		Multiple bool
	}
	if err := json.Unmarshal(arguments, &given); err != nil {
		return Question{}, fmt.Errorf("%w; this tool takes %s", err, questionSchema)
	}
	if strings.TrimSpace(given.Question) == "" {
		return Question{}, errors.New("the argument question is missing")
	}
	question := Question{Text: given.Question, Multiple: given.Multiple}
	for _, label := range given.Options {
		question.Options = append(question.Options, Option{Label: label})
	}
	return question, nil
}
