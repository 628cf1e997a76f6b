// Package poll has the rules of polls: how one is typed, and what a vote does.
//
// A poll is a message with room.Poll, and a vote is a room.Voted event about it. Package talk gathers the votes.
package poll

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/room"
	"teamroom/room/talk"
)

// maxAnswerBytes is the longest that one answer may be.
const maxAnswerBytes = 200

// Parse reads "question | answer | answer", with "| multi" at its end if a person may choose several.
func Parse(typed string) (room.Message, error) {
	parts, err := splitParts(typed)
	if err != nil {
		return room.Message{}, err
	}
	last := len(parts) - 1
	multi := last > 0 && strings.EqualFold(parts[last], "multi")
	if multi {
		parts = parts[:last]
	}
	if len(parts) < 3 {
		return room.Message{}, room.UsageError("give a question and at least two answers, separated by |")
	}

	question, answers := parts[0], parts[1:]
	tooLong := slices.ContainsFunc(answers, func(answer string) bool { return len(answer) > maxAnswerBytes })
	if len(answers) > room.MaxOptions || tooLong {
		return room.Message{}, fmt.Errorf("a poll may have at most %d answers, of %d bytes each", room.MaxOptions, maxAnswerBytes)
	}
	return room.Message{Text: question, Poll: &room.Poll{Options: answers, Multi: multi}}, nil
}

// splitParts returns the question and the answers, without the empty ones.
func splitParts(typed string) ([]string, error) {
	var parts []string
	for part := range strings.SplitSeq(typed, "|") {
		part = strings.TrimSpace(part)
		if part == "" {
			continue
		}
		if len(parts) > 0 && indexOf(parts[1:], part) >= 0 {
			return nil, fmt.Errorf("the answer %.40q is there twice", part)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func indexOf(answers []string, typed string) int {
	return slices.IndexFunc(answers, func(answer string) bool { return strings.EqualFold(answer, typed) })
}

// Vote returns all of a person's choices once they have chosen an answer, by its words or its number.
// To choose an answer again takes that choice back.
func Vote(message talk.Message, voter room.PersonID, answer string) (room.Vote, error) {
	if message.Poll == nil {
		return room.Vote{}, errors.New("that message is not a poll")
	}
	choice, err := findAnswer(message.Poll.Options, answer)
	if err != nil {
		return room.Vote{}, err
	}

	before := message.Votes[voter]
	var choices []int
	if message.Poll.Multi {
		choices = slices.DeleteFunc(slices.Clone(before), func(other int) bool { return other == choice })
	}
	if !slices.Contains(before, choice) {
		choices = append(choices, choice)
	}
	return room.Vote{Options: choices}, nil
}

// findAnswer prefers an answer's words to its number, but "#2" is the second answer even where an answer is "2".
func findAnswer(answers []string, typed string) (int, error) {
	choice := indexOf(answers, typed)
	digits, marked := strings.CutPrefix(typed, "#")
	number, err := strconv.Atoi(digits)
	if err == nil && (choice < 0 || marked) {
		choice = number - 1
	}
	if choice < 0 || choice >= len(answers) {
		return 0, fmt.Errorf("the poll has no answer %.40q; it has %s", typed, strings.Join(answers, ", "))
	}
	return choice, nil
}

// Voters returns those who have chosen an answer, counted from 0, in no order.
func Voters(message talk.Message, answer int) []room.PersonID {
	var voters []room.PersonID
	for voter, choices := range message.Votes {
		if slices.Contains(choices, answer) {
			voters = append(voters, voter)
		}
	}
	return voters
}
