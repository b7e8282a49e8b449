package bench

import (
	"cmp"
	"slices"
	"time"
)

// sample is one measurement.
type sample struct {
	took time.Duration
	// cpu is the processor time of the process and of the children that it waited for.
	cpu time.Duration
	// peak is the largest resident set, in bytes, of the process or of a child that it waited for.
	peak   int64
	output string
}

// job does something once, and measures it.
type job func() sample

// plus returns the measurement of two steps in a row.
func (s sample) plus(other sample) sample {
	return sample{took: s.took + other.took, peak: max(s.peak, other.peak)}
}

// alternate runs two jobs in each round, swapping which goes first, and returns their medians.
func alternate(rounds int, ours, baseline job) (ourMedian, baselineMedian sample) {
	var ourSamples, baselineSamples []sample
	for round := range rounds {
		if round%2 == 0 {
			ourSamples = append(ourSamples, ours())
			baselineSamples = append(baselineSamples, baseline())
		} else {
			baselineSamples = append(baselineSamples, baseline())
			ourSamples = append(ourSamples, ours())
		}
	}
	return median(ourSamples), median(baselineSamples)
}

// median returns the sample with the median time, and the highest peak of them all.
func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.took, b.took) })
	middle := samples[len(samples)/2]
	for _, s := range samples {
		middle.peak = max(middle.peak, s.peak)
	}
	return middle
}
