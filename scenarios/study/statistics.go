package study

import (
	"math"
	"math/big"
	"strconv"

	"gonum.org/v1/gonum/mathext"
)

// tail is the chance that a 95% interval leaves on each side.
const tail = 0.025

// Estimate is a mean, with its 95% interval by Student's t. One value has no interval.
type Estimate struct {
	Mean float64  `json:"mean"`
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	Min  float64  `json:"min"`
	Max  float64  `json:"max"`
	// N is how many seeds had the figure.
	N int64 `json:"n"`
}

// Chance is a share of the seeds, with its exact (Clopper-Pearson) 95% interval.
type Chance struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// moments sums whole numbers exactly, so that their order does not matter. The zero moments has none.
type moments struct {
	n, least, most int64
	sum, squares   big.Int
}

func (m *moments) add(value int64, scratch *big.Int) {
	if m.n == 0 {
		m.least, m.most = value, value
	}
	m.n, m.least, m.most = m.n+1, min(m.least, value), max(m.most, value)
	if value != 0 {
		m.sum.Add(&m.sum, scratch.SetInt64(value))
		m.squares.Add(&m.squares, scratch.Mul(scratch, scratch))
	}
}

// estimate takes the values to be followed by zeros up to n of them, and divides each by unit.
func (m *moments) estimate(n, unit int64) *Estimate {
	if n == 0 {
		return nil
	}
	least, most := m.least, m.most
	if m.n < n {
		least, most = min(least, 0), max(most, 0)
	}
	mean := ratio(&m.sum, n, unit)
	e := &Estimate{Mean: rounded(mean, figuresKept), Min: ratio(big.NewInt(least), unit), Max: ratio(big.NewInt(most), unit), N: n}
	if n > 1 {
		var spread big.Int // n times the sum of squares about the mean
		spread.Sub(new(big.Int).Mul(&m.squares, big.NewInt(n)), new(big.Int).Mul(&m.sum, &m.sum))
		half := 0.0
		if spread.Sign() != 0 { // Most counts never vary, and the quantile is dear.
			t := rounded(studentsT(float64(n-1)), figuresTrusted)
			half = float64(t * math.Sqrt(ratio(&spread, n, n, n-1, unit, unit))) // The conversion forbids a fused multiply-add.
		}
		e.Low, e.High = new(rounded(mean-half, figuresKept)), new(rounded(mean+half, figuresKept))
	}
	return e
}

// studentsT is the value that Student's t exceeds with the chance tail. The inverse of the incomplete
// beta function gives it, as it does the quantiles of a chance, without linking gonum's linear algebra.
func studentsT(freedom float64) float64 {
	x := mathext.InvRegIncBeta(freedom/2, 0.5, 2*tail)
	return math.Sqrt(freedom * (1 - x) / x)
}

func chanceOf(count, n int64) Chance {
	c := Chance{Mean: rounded(float64(count)/float64(n), figuresKept), High: 1}
	if count > 0 {
		c.Low = rounded(mathext.InvRegIncBeta(float64(count), float64(n-count+1), tail), figuresTrusted)
	}
	if count < n {
		c.High = rounded(mathext.InvRegIncBeta(float64(count+1), float64(n-count), 1-tail), figuresTrusted)
	}
	return c
}

func ratio(numerator *big.Int, divisors ...int64) float64 {
	denominator := big.NewInt(1)
	for _, divisor := range divisors {
		denominator.Mul(denominator, big.NewInt(divisor))
	}
	value, _ := new(big.Rat).SetFrac(numerator, denominator).Float64()
	return value
}

// A quantile's last figures differ between processors, so only the first few are trusted.
const figuresKept, figuresTrusted = 12, 6

func rounded(value float64, figures int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', figures, 64), 64)
	return value
}
