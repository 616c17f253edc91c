package cl

import (
	"gocl/hw"
	"gocl/internal/settings"
	"gocl/target"
)

// tuned gives a variant the tuning to start with.
func (k *kernelCode) tuned(v target.Variant) target.Variant {
	device, choice := k.executable.device, settings.CPUTuning.Value()
	if tuning, ok := target.ParseTuning(choice); ok && device.isCPU() {
		v.Tuning = tuning
	}
	for _, earlier := range k.loaded() { // what suited other arguments is a better guess than none
		if tuner, ok := earlier.program.(hw.Tuner); ok && choice == "" && earlier.GroupSize == v.GroupSize {
			v.Tuning = tuner.Best()
		}
	}
	return v
}

// loadTuned loads a variant, and lets the driver look for a faster tuning unless the user chose one.
func (k *kernelCode) loadTuned(v target.Variant) (program hw.Program, image *target.Image, err error) {
	device, kernel := k.executable.device, k.Kernel
	measures := device.isCPU() && settings.CPUTuning.Value() == ""
	if v = k.tuned(v); measures {
		image = kernel.Winner(v)
	}
	if image == nil {
		if image, err = kernel.Image(v); err != nil {
			v.Tuning = target.Tuning{}
			image, err = kernel.Image(v)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	program, err = device.driver.Load(image)
	if tuner, ok := program.(hw.Tuner); ok && measures {
		tuner.Tune(func(tuning target.Tuning) (*target.Image, error) {
			v.Tuning = tuning
			return kernel.Rival(v)
		}, kernel.KeepWinner)
	}
	return program, image, err
}
