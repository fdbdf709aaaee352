package routes

// Patterns lists every route that is served, for the check of the OpenAPI file.
func Patterns() (patterns []string) {
	for path, methods := range (api{}).endpoints() {
		for method := range methods {
			patterns = append(patterns, method+" "+path)
		}
	}
	return patterns
}
