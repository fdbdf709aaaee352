package money_test

import (
	"fmt"

	"interlock/shared/money"
)

func ExampleFormat() {
	fmt.Println(money.Format(1250, "gbp"))
	fmt.Println(money.Format(1250, "jpy"))
	fmt.Println(money.Format(1250, "kwd"))
	// Output:
	// 12.50 GBP
	// 1250 JPY
	// 1.250 KWD
}

func ExampleParse() {
	for _, typed := range []string{"£40", "40,50", "1,250", "$40"} {
		minor, err := money.Parse(typed, "gbp")
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(minor)
	}
	// Output:
	// 4000
	// 4050
	// 1,250 is ambiguous, since "," may mark thousands or decimals; for thousands write 1250
	// "$" does not stand for GBP
}
