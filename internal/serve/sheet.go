package serve

import (
	"errors"
	"reflect"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/named"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	// sheetGap merges a burst of changes into one sheet.
	sheetGap = 100 * time.Millisecond
	pollGap  = time.Second
	// pageRows is more of a pane's rows than fit on most screens.
	pageRows = 30
)

// Refresh says when a sheet is made again.
type Refresh int

// The times.
const (
	// OnChange is for a sheet of the store or of live state.
	OnChange Refresh = iota
	// Never is for a sheet that asks something slow, or has an effect.
	Never
	// EverySecond is for a sheet of files that other programs write.
	EverySecond
)

// Sheet is a sheet being made for a client.
type Sheet struct {
	api.Sheet
	Request *Request
	// Of is what the sheet is about, and Query what has been typed into a search.
	Of, Query string
	// Wanted is how many rows a pane is to have at most.
	Wanted int
	// IsFirst says that the client has not been sent this sheet before.
	IsFirst bool
}

// SheetPart makes a sheet, or adds some rows to one. Its error is shown in place of all the rows.
type SheetPart func(*Sheet) error

type sheetSource struct {
	refresh Refresh
	build   SheetPart
}

// AddSheet registers a sheet.
func (r *Registry) AddSheet(name api.SheetName, refresh Refresh, build SheetPart) {
	r.sheets.Add(string(name), sheetSource{refresh, build})
}

// HasSheet reports whether a sheet is registered.
func (r *Registry) HasSheet(name api.SheetName) bool {
	_, found := r.sheets.Get(string(name))
	return found
}

// Menu returns the parts that features add to a sheet. Their orders go in steps of ten, to leave room between them.
func (r *Registry) Menu(name api.SheetName) *named.List[SheetPart] {
	if r.menus == nil {
		r.menus = map[api.SheetName]*named.List[SheetPart]{}
	}
	if r.menus[name] == nil {
		r.menus[name] = &named.List[SheetPart]{}
	}
	return r.menus[name]
}

// InTx returns a part that is made within one read of the team's store. It must not begin another.
func InTx(build func(*Sheet, *store.Tx) error) SheetPart {
	return func(sheet *Sheet) error {
		return sheet.Request.team.Store.View(func(tx *store.Tx) error { return build(sheet, tx) })
	}
}

// FixedRow returns a part that is one row, which never changes.
func FixedRow(label, value string, action room.Action) SheetPart {
	return func(sheet *Sheet) error {
		sheet.Row(label, value, action)
		return nil
	}
}

// AddMenu adds the rows that the features have for a sheet. It is called outside any transaction.
func (s *Sheet) AddMenu(name api.SheetName) error {
	menu := s.Request.team.Registry.menus[name]
	if menu == nil {
		return nil
	}
	for _, addRows := range menu.All() {
		if err := addRows(s); err != nil {
			return err
		}
	}
	return nil
}

// ContinueAs makes the rest of the sheet as another one. It is called outside any transaction.
func (s *Sheet) ContinueAs(name api.SheetName, of string) error {
	source, known := s.Request.team.Registry.sheets.Get(string(name))
	if !known {
		return errors.New("this teamroom is newer than its running daemon; run `teamroom daemon stop`")
	}
	s.Of = of
	return source.build(s)
}

// Heading adds a heading.
func (s *Sheet) Heading(label string) {
	s.Rows = append(s.Rows, api.SheetRow{Label: label, Heading: true})
}

// Row adds a row whose action closes the sheet.
func (s *Sheet) Row(label, value string, action room.Action) {
	s.Rows = append(s.Rows, api.SheetRow{Label: label, Value: value, Do: action})
}

// Setter adds a row whose action changes what the sheet shows, and so leaves it open.
func (s *Sheet) Setter(label, value string, action room.Action) {
	s.Rows = append(s.Rows, api.SheetRow{Label: label, Value: value, Do: action, Stay: true})
}

// NoteIfEmpty says something in place of no rows.
func (s *Sheet) NoteIfEmpty(note string) {
	if len(s.Rows) == 0 {
		s.Note = note
	}
}

func watchSheet(req *Request, in api.SheetInput, give func(api.Sheet)) error {
	source, _ := req.team.Registry.sheets.Get(string(in.Name)) // ContinueAs tells of an unknown name
	poll := time.AfterFunc(time.Hour, req.server.Changed.Fire)
	defer poll.Stop()

	var last *api.Sheet
	return req.Watch(func() (bool, error) {
		if source.refresh == EverySecond {
			poll.Reset(pollGap)
		}
		if last != nil && source.refresh == Never {
			return false, nil
		}
		if last != nil {
			wake.Sleep(req.Context, sheetGap)
		}

		sheet := &Sheet{Request: req, Query: in.Query, Wanted: pageRows * (1 + in.MorePages), IsFirst: last == nil}
		if err := sheet.ContinueAs(in.Name, in.Of); err != nil {
			sheet.Note = text.Sentence(err.Error())
			sheet.Rows = nil
		}
		if last == nil || !reflect.DeepEqual(*last, sheet.Sheet) {
			last = &sheet.Sheet
			give(sheet.Sheet)
		}
		return false, nil
	})
}
