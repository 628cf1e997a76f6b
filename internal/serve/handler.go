package serve

import (
	"encoding/json"
	"errors"

	"teamroom/internal/api"
)

type handler struct {
	spec api.Spec
	run  func(*Request) error
}

// Handles reports whether a command has a handler.
func (r *Registry) Handles(command string) bool {
	_, found := r.handlers.Get(command)
	return found
}

// Stream registers a handler that gives its rows one by one.
func Stream[In, Out any](r *Registry, command api.Command[In, Out], handle func(*Request, In, func(Out)) error) {
	run := func(req *Request) error {
		var in In
		if err := json.Unmarshal(req.Input, &in); err != nil {
			return api.UsageError(err.Error())
		}
		var encodeErr error
		err := handle(req, in, func(out Out) {
			row, err := json.Marshal(out)
			encodeErr = errors.Join(encodeErr, err)
			req.gaveRow = true
			req.reply(api.Reply{Row: row})
		})
		return errors.Join(err, encodeErr)
	}
	r.handlers.Add(command.Name, handler{command.Spec, run})
}

// List registers a handler that returns all its rows.
func List[In, Out any](r *Registry, command api.Command[In, Out], handle func(*Request, In) ([]Out, error)) {
	Stream(r, command, func(req *Request, in In, give func(Out)) error {
		rows, err := handle(req, in)
		if err != nil {
			return err
		}
		for _, row := range rows {
			give(row)
		}
		return nil
	})
}

// One registers a handler that returns one row.
func One[In, Out any](r *Registry, command api.Command[In, Out], handle func(*Request, In) (Out, error)) {
	List(r, command, func(req *Request, in In) ([]Out, error) {
		row, err := handle(req, in)
		return []Out{row}, err
	})
}

// Do registers a handler that returns no row.
func Do[In any](r *Registry, command api.Command[In, api.None], handle func(*Request, In) error) {
	Stream(r, command, func(req *Request, in In, _ func(api.None)) error { return handle(req, in) })
}
