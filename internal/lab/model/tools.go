package model

import (
	"encoding/json"
	"slices"
)

// offeredTool is a tool, or a group of them, in any of the APIs.
type offeredTool struct {
	Type, Name           string
	Function             struct{ Name string }
	Tools                []offeredTool
	FunctionDeclarations []offeredTool
}

// OfferedTools returns the sorted names of the tools that a request offers the model.
// One in a namespace is written NAMESPACE.TOOL, and one that the provider runs goes by its type.
func OfferedTools(request string) []string {
	var body struct {
		Tools []offeredTool
		// Codex puts them among the input for some models.
		Input []offeredTool
	}
	_ = json.Unmarshal([]byte(request), &body) // a field of another shape holds no tools
	for _, item := range body.Input {
		body.Tools = append(body.Tools, item.Tools...)
	}
	names := toolNames("", body.Tools)
	slices.Sort(names)
	return slices.Compact(names)
}

func toolNames(prefix string, tools []offeredTool) []string {
	var names []string
	for _, tool := range tools {
		switch {
		case tool.Type == "namespace":
			names = append(names, toolNames(tool.Name+".", tool.Tools)...)
		case tool.FunctionDeclarations != nil:
			names = append(names, toolNames(prefix, tool.FunctionDeclarations)...)
		case tool.Name+tool.Function.Name != "":
			names = append(names, prefix+tool.Name+tool.Function.Name)
		default:
			names = append(names, prefix+tool.Type)
		}
	}
	return names
}
