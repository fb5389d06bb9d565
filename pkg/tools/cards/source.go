package cards

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"hearthgate/pkg/fault"
)

// review gives the elements that new source defines, and what is wrong with it, if anything.
func review(old, source string) (defined []string, problem string) {
	defined, err := elements(source)
	if at, located := errors.AsType[*parse.Error](err); located {
		return nil, fmt.Sprintf("The source does not parse, at line %d, column %d: %s.", at.Line, at.Column, fault.Shorten(at.Message, 120))
	} else if err != nil {
		return nil, "The source does not parse."
	}
	needed, _ := elements(old) // code that does not parse defines none
	if lost := slices.DeleteFunc(needed, func(name string) bool { return slices.Contains(defined, name) }); len(lost) > 0 {
		return defined, "The source no longer defines " + fault.List(lost) + ", which dashboards may use."
	}
	return defined, ""
}

// elements lists the names that source passes to customElements.define, as text or in a constant.
func elements(source string) ([]string, error) {
	program, err := js.Parse(parse.NewInputString(source), js.Options{})
	if err != nil {
		return nil, err
	}
	found := &definitions{constants: map[string]string{}}
	js.Walk(found, program)
	var names []string
	for _, argument := range found.arguments {
		name, isText := textOf(argument)
		if variable, isVariable := argument.(*js.Var); isVariable {
			name, isText = found.constants[string(variable.Name())]
		}
		if isText && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

type definitions struct {
	arguments []js.IExpr
	constants map[string]string
}

func (d *definitions) Enter(n js.INode) js.IVisitor {
	switch n := n.(type) {
	case *js.CallExpr:
		if callee, isMethod := n.X.(*js.DotExpr); isMethod && len(n.Args.List) > 0 && callee.Y.String() == "define" && strings.Contains(callee.X.String(), "customElements") {
			d.arguments = append(d.arguments, n.Args.List[0].Value)
		}
	case *js.BindingElement:
		variable, isVariable := n.Binding.(*js.Var)
		if text, isText := textOf(n.Default); isVariable && isText {
			d.constants[string(variable.Name())] = text
		}
	}
	return d
}

func (*definitions) Exit(js.INode) {}

func textOf(expression js.IExpr) (text string, isText bool) {
	switch literal := expression.(type) {
	case *js.LiteralExpr:
		return strings.Trim(string(literal.Data), `"'`), literal.TokenType == js.StringToken
	case *js.TemplateExpr:
		return strings.Trim(string(literal.Tail), "`"), len(literal.List) == 0
	}
	return "", false
}
