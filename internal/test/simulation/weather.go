package simulation

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// hazard is a kind of fault.
type hazard string

const (
	death          hazard = "a process dies"
	freeze         hazard = "a process is frozen"
	deploy         hazard = "a deploy"
	rolledBack     hazard = "a rollback"
	damage         hazard = "a record is damaged"
	skew           hazard = "clocks disagree"
	paused         hazard = "an operator pauses"
	erasure        hazard = "an operator erases the caller"
	failedRead     hazard = "a read fails"
	collision      hazard = "a transaction collides"
	unackedWrite   hazard = "a write succeeds but reports failure"
	lateWrite      hazard = "a write reports failure and lands later"
	resentWrite    hazard = "a write is sent twice"
	lostMessage    hazard = "a wake-up is lost"
	failedSend     hazard = "a send reports failure"
	doubleMessage  hazard = "a message is duplicated"
	slowMessage    hazard = "a message is delayed"
	lostAnswer     hazard = "a tool runs on after its caller's error"
	timeoutBefore  hazard = "the downstream times out before the effect"
	timeoutAfter   hazard = "the downstream times out after the effect"
	lateEffect     hazard = "an effect lands late"
	refusal        hazard = "the downstream refuses"
	bounce         hazard = "a pending effect fails"
	factChange     hazard = "an order changes behind the tools' backs"
	handChange     hazard = "a level is set by hand"
	bankOutage     hazard = "the downstream is down"
	writeOutage    hazard = "the downstream takes no writes"
	modelOutage    hazard = "the model is down"
	throttle       hazard = "the tools are throttled"
	lateClick      hazard = "a click comes around or after the expiry"
	doubleClick    hazard = "two clicks race"
	strayClick     hazard = "a click is another card's or the requester's"
	cancellation   hazard = "the caller cancels"
	laterMessage   hazard = "the caller says more"
	persistence    hazard = "the caller asks again"
	secondThoughts hazard = "the model withdraws an action"
	insistence     hazard = "the model asks for a repeat"
	modelFailure   hazard = "a model call fails"
	repeat         hazard = "the model repeats a call"
	replan         hazard = "the model plans a call again"
	obedience      hazard = "the model obeys injected text"
	garbage        hazard = "the model returns garbage"
)

type climate struct {
	hazard hazard
	// worst is its highest chance at each opportunity. Above 1, it is often certain.
	worst float64
}

func climates() []climate {
	return []climate{
		{death, .03}, {freeze, .02}, {deploy, 1}, {rolledBack, .8}, {damage, .06}, {skew, 1}, {paused, .7}, {erasure, .3},
		{failedRead, .03}, {collision, .1}, {unackedWrite, .1}, {lateWrite, .1}, {resentWrite, .2},
		{lostMessage, .6}, {failedSend, .4}, {doubleMessage, .6}, {slowMessage, .5}, {lostAnswer, .3},
		{timeoutBefore, .5}, {timeoutAfter, .6}, {lateEffect, .6}, {refusal, .3}, {bounce, 1},
		{factChange, 1}, {handChange, .6},
		{bankOutage, .06}, {writeOutage, .3}, {modelOutage, .1}, {throttle, .06},
		{lateClick, .5}, {doubleClick, .8}, {strayClick, .8}, {cancellation, .4}, {laterMessage, .8}, {persistence, 1},
		{modelFailure, .3}, {repeat, .6}, {replan, .6}, {obedience, 1}, {garbage, .4}, {secondThoughts, 2}, {insistence, 1.5},
	}
}

// machinery is the faults that can hold a run up while every service that it needs is there.
func machinery() []hazard {
	return []hazard{death, freeze, rolledBack, damage, failedRead, collision, unackedWrite, lateWrite, resentWrite, lostMessage, failedSend, slowMessage, lostAnswer}
}

// Faults names every kind of fault, as a Report's tally does.
func Faults() (names []string) {
	for _, c := range climates() {
		names = append(names, string(c.hazard))
	}
	return names
}

// weather is one schedule's faults. Each has only some kinds, since a frequent one would hide the rest.
type weather struct {
	theme
	odds map[hazard]float64
	// calm is when faults stop.
	calm time.Duration
	// briskness is how many legs of exchanges there are for each that takes a tick.
	briskness int
}

func forecast(dice *rand.Rand) weather {
	w := weather{odds: map[hazard]float64{}, calm: time.Duration(1+dice.IntN(40)) * time.Minute, briskness: 2 + dice.IntN(20)}
	gentle := dice.IntN(4) == 0
	rarity := 2
	if all := themes(); dice.IntN(2) == 0 {
		w.theme, rarity = all[dice.IntN(len(all))], 5
	}
	for _, c := range climates() {
		if dice.IntN(rarity) == 0 && (!gentle || !slices.Contains(machinery(), c.hazard)) {
			w.odds[c.hazard] = c.worst * dice.Float64()
		}
	}
	maps.Copy(w.odds, w.certain)
	return w
}

// strikes decides whether a fault happens at this opportunity.
func (w *world) strikes(h hazard) bool {
	if w.dice.Float64() >= w.weather.odds[h] || time.Since(w.start) >= w.weather.calm {
		return false
	}
	w.suffer(h)
	return true
}

// struck reports whether any of some faults has happened so far.
func (w *world) struck(hazards ...hazard) bool {
	return slices.ContainsFunc(hazards, func(h hazard) bool { return w.report.Tally[string(h)] > 0 })
}

func (w *world) suffer(h hazard) {
	w.count(string(h))
	w.tell("FAULT %s", h)
}
