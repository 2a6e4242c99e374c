package host

import "errors"

// FrameworkFiles returns, by their names, the framework's assemblies that the program can reach or that include names.
func (p *Program) FrameworkFiles(include []string) (map[string][]byte, error) {
	if p.usesBuiltin() {
		return nil, errors.New("the built-in core has no files")
	}
	reached, err := p.filesToPack(include)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name := range reached {
		if file := p.framework.join(name); file.exists() {
			if files[name], err = file.read(); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}
