package checker

// Forget lets every place be reported again.
func Forget() { reported.places = nil }
