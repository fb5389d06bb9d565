package simhome

// answer is what a command that is not simulated gets.
type answer struct {
	result any
	events []Object
}

// usualAnswers are those of a home with no repairs, no logged errors, no Energy dashboard and no backups.
func usualAnswers() map[string]answer {
	return map[string]answer{
		"repairs/list_issues": {result: Object{"issues": []Object{}}},
		"system_log/list":     {result: []Object{}},
		"manifest/list":       {result: []Object{}},
		"energy/get_prefs":    {result: Object{}},
		"energy/info":         {result: Object{}},
		"backup/info":         {result: Object{"backups": []Object{}, "state": "idle"}},
	}
}

// Answer has a command give a fixed result, and then the events.
func (h *Home) Answer(commandType string, result any, events ...Object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers[commandType] = answer{result, events}
}

// Offer lists a service that does nothing.
func (h *Home) Offer(domain, name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.idle = append(h.idle, [2]string{domain, name})
	h.fire("service_registered", Object{})
}
