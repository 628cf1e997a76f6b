package text

import (
	"encoding/json"
	"errors"
	"strings"
)

// Form is what an agent is asked to answer in JSON.
type Form interface{ Validate() error }

// ReadForm takes a form from an answer, around which a model may have put words or a fence.
func ReadForm[F Form](answer string) (F, error) { return ReadJSON(answer, F.Validate) }

// ReadJSON is ReadForm for a value that needs more than itself to be validated.
func ReadJSON[F any](answer string, validate func(F) error) (form F, err error) {
	err = errors.New("it has no JSON object")
	for tries := range 20 {
		var next F
		var found bool
		if _, answer, found = strings.Cut(answer, "{"); !found {
			break
		}
		why := json.NewDecoder(strings.NewReader("{" + answer)).Decode(&next)
		if why == nil {
			why = validate(next)
		}
		if why == nil {
			return next, nil
		} else if tries == 0 {
			err = why
		}
	}
	return form, err
}
