package endpoint

import (
	"bytes"
	"encoding/json"
)

// reasoningDetail is a block of OpenRouter's reasoning_details. The model's provider
// checks its signature, so every field is kept, known or not.
type reasoningDetail map[string]json.RawMessage

// streamedFields names the field that comes in pieces, for each type of block that has one.
var streamedFields = map[string]string{`"reasoning.text"`: "text", `"reasoning.summary"`: "summary"}

// addDetail adds a piece from the stream: to the last block if it goes on with that, and else as a new one.
func addDetail(blocks []reasoningDetail, piece reasoningDetail) ([]reasoningDetail, error) {
	streamed := streamedFields[string(piece["type"])]
	if streamed == "" || len(blocks) == 0 {
		return append(blocks, piece), nil
	}
	last := blocks[len(blocks)-1]
	if !bytes.Equal(last["type"], piece["type"]) || !bytes.Equal(last["index"], piece["index"]) {
		return append(blocks, piece), nil
	}
	joined, err := joinTexts(last[streamed], piece[streamed])
	if err != nil {
		return nil, err
	}
	// The signature comes in a last piece of its own.
	for name, value := range piece {
		if blank(last[name]) {
			last[name] = value
		}
	}
	last[streamed] = joined
	return blocks, nil
}

func blank(value json.RawMessage) bool {
	return len(value) == 0 || string(value) == "null" || string(value) == `""`
}

func joinTexts(pieces ...json.RawMessage) (json.RawMessage, error) {
	var joined string
	for _, piece := range pieces {
		if blank(piece) {
			continue
		}
		var more string
		if err := json.Unmarshal(piece, &more); err != nil {
			return nil, err
		}
		joined += more
	}
	return json.Marshal(joined)
}
