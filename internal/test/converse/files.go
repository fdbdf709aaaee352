package converse

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// File is an image or a document.
type File struct {
	Name      string `json:"name,omitempty"`
	Format    string `json:"format"`
	Source    struct{ Bytes []byte }
	Citations struct{ Enabled bool }
}

var documentName = regexp.MustCompile(`^[a-zA-Z0-9()\[\]-]+( [a-zA-Z0-9()\[\]-]+)*$`)

// Files returns the request's images and documents, in order.
func (r Request) Files() (files []File) {
	for _, message := range r.Messages {
		for _, block := range message.Content {
			if block.Image != nil {
				files = append(files, *block.Image)
			} else if block.Document != nil {
				files = append(files, *block.Document)
			}
		}
	}
	return files
}

func checkFiles(r Request) error {
	var names []string
	files := r.Files()
	for _, file := range files {
		switch isDocument := file.Format == "pdf"; {
		case !strings.HasSuffix(http.DetectContentType(file.Source.Bytes), "/"+file.Format):
			return errors.New("a file's content is not of its format")
		case isDocument && (!documentName.MatchString(file.Name) || slices.Contains(names, file.Name)):
			return errors.New("a document's name is ill-formed, or is another's")
		case isDocument:
			names = append(names, file.Name)
		}
	}
	if len(names) > 5 || len(files)-len(names) > 20 {
		return errors.New("there are too many files")
	}
	for _, message := range r.Messages {
		if slices.ContainsFunc(message.Content, func(b Block) bool { return b.Document != nil }) && !slices.ContainsFunc(message.Content, isText) {
			return errors.New("a document needs text beside it")
		}
	}
	return nil
}
