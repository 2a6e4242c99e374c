package gpu

// AwaitRelease waits until a closed device has given back all that it had.
func (d *Device) AwaitRelease() { <-d.released }
