package ilk

// Stressed returns config with a heap that moves its objects at every allocation.
func Stressed(config Config) Config {
	config.stress = true
	return config
}
