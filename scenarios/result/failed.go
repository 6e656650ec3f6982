package result

// FailedChecks are those of each flow, by its name.
func (r *Run) FailedChecks() map[string][]Check {
	failed := map[string][]Check{}
	for _, failure := range r.Failures {
		failed[failure.Flow] = append(failed[failure.Flow], failure.Check)
	}
	return failed
}
