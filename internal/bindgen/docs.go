package bindgen

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// Docs has the paragraphs about each member, by its ID in the compiler's XML.
type Docs map[string][]string

// ReadDocs takes the summaries, and what is said of parameters and results.
func ReadDocs(file []byte) (Docs, error) {
	docs, decoder := Docs{}, xml.NewDecoder(bytes.NewReader(file))
	var member string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		start, _ := token.(xml.StartElement)
		lead := ""
		switch start.Name.Local {
		case "member":
			member = attribute(start, "name")
			continue
		case "param":
			lead = attribute(start, "name") + ": "
		case "returns":
			lead = "Result: "
		case "summary":
		default:
			continue
		}
		text, err := plainText(decoder)
		if err != nil {
			return nil, err
		}
		if text != "" {
			docs[member] = append(docs[member], lead+text)
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// plainText reads to the end of the element that has just started. An empty element stands for what it refers to.
func plainText(decoder *xml.Decoder) (string, error) {
	var text strings.Builder
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case nil:
			return "", err
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			return strings.Join(strings.Fields(text.String()), " "), nil
		case xml.StartElement:
			inner, err := plainText(decoder)
			if err != nil {
				return "", err
			}
			if inner == "" {
				inner = shortReference(attribute(token, "cref")) + attribute(token, "name") + attribute(token, "langword") + attribute(token, "href")
			}
			if name := token.Name.Local; name == "para" || name == "item" || name == "br" {
				inner = " " + inner + " "
			}
			text.WriteString(inner)
		}
	}
}

func shortReference(id string) string {
	id, _, _ = strings.Cut(id, "(")
	id, _, _ = strings.Cut(id[strings.LastIndexAny(id, ".:")+1:], "`")
	return id
}

// definitionID returns what follows "T:" in the ID of t's definition.
func definitionID(t *types.Type) string {
	if outer := t.Def.Enclosing(); outer != nil {
		return definitionID(outer) + "." + t.Name
	}
	return metadata.JoinName(t.Namespace, t.Name)
}

func typeID(t *types.Type) string {
	switch t.Kind {
	case types.Vector:
		return typeID(t.Elem) + "[]"
	case types.ByRef:
		return typeID(t.Elem) + "@"
	case types.TypeVar:
		return "`" + strconv.Itoa(t.Index)
	case types.MethodVar:
		return "``" + strconv.Itoa(t.Index)
	}
	if t.Def == nil {
		return csharp.Name(t)
	}
	name, _, generic := strings.Cut(definitionID(t), "`")
	if generic {
		name += "{" + listID(t.Args) + "}"
	}
	return name
}

func listID(list []*types.Type) string {
	ids := make([]string, len(list))
	for i, t := range list {
		ids[i] = typeID(t)
	}
	return strings.Join(ids, ",")
}

// methodID returns the ID of a method, or of the property or event whose accessor it is.
func methodID(m *types.Method) string {
	m = m.Typical()
	kind, name, params := "M:", strings.Replace(m.Name, ".", "#", 1), m.Sig().Params
	switch verb, member := accessorOf(m); verb {
	case "get":
		kind, name = "P:", member
	case "set":
		kind, name, params = "P:", member, params[:max(len(params)-1, 0)]
	case "add":
		kind, name, params = "E:", member, nil
	}
	if len(m.Args) > 0 {
		name += "``" + strconv.Itoa(len(m.Args))
	}
	if len(params) > 0 {
		name += "(" + listID(params) + ")"
	}
	return kind + definitionID(m.Owner) + "." + name
}

// accessorOf divides a special name such as get_Count or op_Addition. The verb is empty for any other.
func accessorOf(m *types.Method) (verb, member string) {
	verb, member, special := strings.Cut(m.Name, "_")
	if !special || m.Flags&metadata.MethodSpecialName == 0 {
		return "", m.Name
	}
	return verb, member
}
