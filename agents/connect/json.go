package connect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// document is JSON with its spacing and comments. A path into it is names, and numbers for the items of lists.
type document struct {
	root    hujson.Value
	indent  string
	changed bool
	err     error
}

var indented = lazyregexp.New(`(?m)^([ \t]+)"`)

// editJSON changes a file of it. If it is to be strict, its program would take no comments.
func (p *Plan) editJSON(path string, strict bool, change func(*document)) {
	p.edit(path, func(old string) (string, error) {
		if err := text.CheckJSON([]byte(old), text.MaxSettingsValues); err != nil {
			return "", err
		}
		d := &document{indent: append(indented.FindStringSubmatch(old), "", "  ")[1]}
		if d.root, d.err = hujson.Parse([]byte(old)); strings.TrimSpace(old) == "" {
			d.root, d.err = hujson.Parse([]byte("{}\n"))
		}
		if d.err != nil {
			return "", errors.New(strings.TrimPrefix(d.err.Error(), "hujson: "))
		} else if strict && !d.root.IsStandard() {
			return "", errors.New("it has a comment or a trailing comma, which its program cannot read")
		}
		if change(d); !d.changed {
			return old, d.err
		} else if strings.Join(strings.Fields(d.root.String()), "") == "{}" {
			return "", nil
		}
		return d.root.String(), d.err
	})
}

func (d *document) find(path []string) *hujson.Value {
	return d.root.Find(strings.Join(append([]string{""}, path...), "/"))
}

func get[T any](d *document, path ...string) (value T) {
	if v := d.find(path); v != nil {
		plain := v.Clone()
		plain.Standardize()
		_ = json.Unmarshal(plain.Pack(), &value) // others' entries may have other shapes
	}
	return value
}

// set puts a value at a path, unless it is there, and makes what is missing on the way.
func set[T any](d *document, value T, path ...string) {
	want, _ := json.MarshalIndent(value, strings.Repeat(d.indent, len(path)), d.indent) // it has only texts and numbers
	if have, _ := json.MarshalIndent(get[T](d, path...), strings.Repeat(d.indent, len(path)), d.indent); !bytes.Equal(have, want) {
		d.put(path, want)
	}
}

func (d *document) put(path []string, raw []byte) {
	v, err := hujson.Parse(raw)
	d.changed, d.err = true, cmp.Or(d.err, err)
	if there := d.find(path); there != nil {
		there.Value = v.Value
		return
	}
	above, name := path[:len(path)-1], path[len(path)-1]
	_, notIndex := strconv.Atoi(name)
	if d.find(above) == nil {
		d.put(above, []byte(map[bool]string{true: "[]", false: "{}"}[notIndex == nil]))
	}
	if d.err != nil {
		return
	}
	line, end := hujson.Extra("\n"+strings.Repeat(d.indent, len(path))), hujson.Extra("\n"+strings.Repeat(d.indent, len(above)))
	object, isObject := d.find(above).Value.(*hujson.Object)
	list, isList := d.find(above).Value.(*hujson.Array)
	switch {
	case isObject && notIndex != nil:
		if v.BeforeExtra = hujson.Extra(" "); len(object.Members)+len(object.AfterExtra) == 0 {
			object.AfterExtra = end
		}
		object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: line, Value: hujson.String(name)}, Value: v})
	case isList && notIndex == nil:
		if v.BeforeExtra = line; len(list.Elements)+len(list.AfterExtra) == 0 {
			list.AfterExtra = end
		}
		list.Elements = append(list.Elements, v)
	default:
		d.err = fmt.Errorf("%s is not what its program expects", cmp.Or(strings.Join(above, "."), "its outermost value"))
	}
}

// remove takes out what is at a path, and then whatever that leaves empty.
func (d *document) remove(path ...string) {
	gone := d.find(path)
	if gone == nil || len(path) == 0 {
		return
	}
	d.changed = true
	above, left := path[:len(path)-1], 0
	// The last value's AfterExtra would be written before a last comma.
	switch in := d.find(above).Value.(type) {
	case *hujson.Object:
		in.Members = slices.DeleteFunc(in.Members, func(m hujson.ObjectMember) bool {
			return reflect.DeepEqual(m.Name.Value, hujson.String(path[len(path)-1]))
		})
		if left = len(in.Members); left > 0 {
			last := &in.Members[left-1].Value
			in.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, in.AfterExtra), nil
		}
	case *hujson.Array:
		at, _ := strconv.Atoi(path[len(path)-1])
		in.Elements = slices.Delete(in.Elements, at, at+1)
		if left = len(in.Elements); left > 0 {
			last := &in.Elements[left-1]
			in.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, in.AfterExtra), nil
		}
	}
	if left == 0 {
		d.remove(above...)
	}
}
