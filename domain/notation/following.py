"""Following a transcript step by step, and filling in the looks and passes that it leaves out."""

from manille.domain.actions import Action, ChooseTrump, Concede, Look, Pass, PlayCard, Tap
from manille.domain.decide import decide
from manille.domain.events import Event
from manille.domain.evolve import replay
from manille.domain.game import NO_GAME, Calling, ChoosingTrump, DoubleTapping, Playing, Tapping
from manille.domain.notation.mistakes import misplay, on_line
from manille.domain.notation.parse import TypedDeal
from manille.domain.notation.steps import (
    CallStep,
    ResultStep,
    ScoreStep,
    Step,
    TrickStep,
    wrong_trick_size,
)
from manille.domain.notation.verdicts import about_seat, result_of, wrong_claim
from manille.domain.notation.write import write_pair
from manille.domain.refusal import Refusal
from manille.domain.seats import PARTNER, TEAM, Seat
from manille.domain.sentences import Sentence, say
from manille.domain.table import abandon, cancel, void


class Referee:
    def __init__(self) -> None:
        self.game = NO_GAME
        self.events: list[Event] = []
        # The deal that the text is at. The game moves on sooner, with a deal's last card.
        self.deal = 0

    def record(self, events: list[Event]) -> None:
        self.events += events
        self.game = replay(events, self.game)

    def start(self, deal: TypedDeal) -> None:
        with on_line(deal.line):
            self._check_not_ended()
            if self.game.deals_dealt == self.deal:
                raise misplay(
                    say(
                        "notation.not_played_out",
                        "deal {deal} is not played out: {state}",
                        deal=self.deal,
                        state=self._next_up(),
                    )
                )
        self.deal += 1
        assert self.game.deal
        if deal.dealer and deal.dealer[1] != self.game.deal.dealer:
            with on_line(deal.dealer[0]):
                raise misplay(
                    say(
                        "notation.wrong_dealer",
                        "it is {seat}'s deal, not {typed_seat}'s",
                        seat=self.game.deal.dealer,
                        typed_seat=deal.dealer[1],
                    )
                )

    def follow(self, step: Step) -> None:
        match step:
            case CallStep():
                self._call(step)
            case TrickStep():
                self._trick(step)
            case ScoreStep():
                self._check_score(step)
            case ResultStep():
                self._end(step)

    def _call(self, call: CallStep) -> None:
        action, phase, rules = call.action, self._phase(), self.game.rules
        if rules.turned_card and isinstance(action, (Look, ChooseTrump)):
            self._check_turned_suit(action)
            return
        if rules.en_face and isinstance(phase, (Calling, ChoosingTrump)):
            if isinstance(action, Pass):
                self._pass_the_choice(call.seat)
                return
            # A partner who names trump shows that the dealer passed.
            if (
                isinstance(action, ChooseTrump)
                and call.seat == PARTNER[self._dealer()] != phase.turn
            ):
                self._pass_the_choice(None)
                phase = self._phase()
        if isinstance(action, (Tap, Pass)):
            if not rules.tapping:
                raise misplay(say("notation.no_tapping", "these rules have no tapping"))
            self._check_trump_is_named()
            # Passes may go unwritten: whoever had to speak before this seat passed.
            if call.seat and call.seat != phase.turn and TEAM[call.seat] == TEAM[phase.turn]:
                self._pass_if_first_to_speak()
            phase = self._phase()
            if isinstance(phase, Playing):
                raise misplay(
                    say("notation.calls_over", "the calls are over: nobody may tap or pass now")
                )
            if call.double and isinstance(phase, Tapping):
                raise misplay(say("notation.no_tap_yet", "a double tap needs a tap before it"))
        elif not isinstance(phase, (Calling, ChoosingTrump)):
            raise misplay(say("notation.trump_named", "trump has been named already"))
        elif isinstance(action, ChooseTrump) and not action.blind:
            if isinstance(phase, Calling):
                self._act(None, Look())
        elif not rules.blind:
            if isinstance(action, Look):
                return
            raise misplay(say("notation.no_blind", "these rules have no blind call"))
        elif isinstance(phase, ChoosingTrump):
            raise misplay(
                say(
                    "notation.has_looked", "{seat} has looked at the cards already", seat=phase.turn
                )
            )
        self._act(call.seat, action)

    def _dealer(self) -> Seat:
        assert self.game.deal
        return self.game.deal.dealer

    def _pass_the_choice(self, seat: Seat | None) -> None:
        if isinstance(self._phase(), Calling):
            self._act(None, Look())
        self._act(seat, Pass())

    def _check_turned_suit(self, action: Look | ChooseTrump) -> None:
        """Nobody names trump, but the text may still say what it is."""
        calls = self.game.deal and self.game.deal.calls
        assert calls
        if isinstance(action, ChooseTrump) and action != ChooseTrump(calls.trump):
            raise misplay(
                say(
                    "notation.turned_is_trump",
                    "the turned card is {card}, and its suit is trump: "
                    "name another as in 'Turned: AH'",
                    card=calls.turned_card,
                )
            )

    def _pass_if_first_to_speak(self) -> None:
        phase = self._phase()
        if isinstance(phase, (Tapping, DoubleTapping)) and not any(
            TEAM[seat] == TEAM[phase.turn] for seat in phase.calls.passed
        ):
            self._act(None, Pass())

    def _trick(self, trick: TrickStep) -> None:
        self._check_trump_is_named()
        while not isinstance(phase := self._phase(), Playing):
            self._act(None, Pass())
        due = phase.tricks_won.north_south + phase.tricks_won.east_west + 1
        if phase.trick:
            raise misplay(
                say(
                    "notation.trick_short",
                    "trick {trick} has only {count} of its 4 cards",
                    trick=due,
                    count=len(phase.trick),
                )
            )
        if trick.number not in (None, due):
            raise misplay(
                say(
                    "notation.trick_order",
                    "trick {due} comes next, not trick {typed}",
                    due=due,
                    typed=str(trick.number)[:20],
                )
            )
        winner = None
        for seat, card in trick.cards:
            winner = getattr(self._act(seat, PlayCard(card)), "trick_winner", None)
        if trick.winner and winner is None:
            raise misplay(wrong_trick_size(len(trick.cards)))
        if trick.winner and trick.winner != winner:
            raise misplay(
                say(
                    "notation.wrong_winner",
                    "{seat} takes this trick, not {typed_seat}",
                    seat=winner,
                    typed_seat=trick.winner,
                )
            )

    def _check_score(self, step: ScoreStep) -> None:
        scored = self.game.last_deal
        if scored is None or scored.deal != self.deal:
            raise misplay(
                say(
                    "notation.no_score_yet",
                    "deal {deal} has no score yet: {state}",
                    deal=self.deal,
                    state=self._next_up(),
                )
            )
        for field, claimed in step.claims:
            if (actual := getattr(scored, field)) != claimed:
                raise misplay(wrong_claim(field, actual, claimed))

    def _end(self, result: ResultStep) -> None:
        if ended := self.game.ended:
            played_out = ended.reason in ("target", "deal_limit")
            if not played_out or result != ResultStep(None, ended.winner):
                raise misplay(
                    say(
                        "notation.wrong_result", "the result is '{result}'", result=result_of(ended)
                    )
                )
        elif result.reason == "abandoned":
            self.record(abandon(self.game))
        elif result.reason == "voided":
            self.record(void(self.game))
        elif not self.deal:
            if result.reason != "cancelled":
                raise misplay(
                    say(
                        "notation.no_deal_result",
                        "a game with no deal is 'cancelled' or 'abandoned'",
                    )
                )
            self.record(cancel(self.game))
        elif result.seat:
            self._act(result.seat, Concede())
        else:
            raise misplay(
                say(
                    "notation.not_over",
                    "the game is not over at {score} with a target of {target}: "
                    "write who conceded, or 'abandoned'",
                    score=write_pair(self.game.score),
                    target=self.game.rules.target,
                )
            )

    def _act(self, seat: Seat | None, action: Action) -> Event:
        turn = self.game.turn
        assert turn
        try:
            events = decide(self.game, seat or turn, action)
        except Refusal as refusal:
            raise misplay(about_seat(refusal, seat or turn, turn)) from None
        self.record(events)
        return events[0]

    def _phase(self) -> Calling | ChoosingTrump | Tapping | DoubleTapping | Playing:
        self._check_not_ended()
        if self.game.deals_dealt != self.deal or self.game.deal is None:
            raise misplay(
                say(
                    "notation.deal_over",
                    "deal {deal} has had its 8 tricks: start the next with 'Deal {next}'",
                    deal=self.deal,
                    next=self.deal + 1,
                )
            )
        return self.game.deal.phase

    def _check_not_ended(self) -> None:
        if ended := self.game.ended:
            score = write_pair(self.game.score)
            raise misplay(
                say(
                    "notation.game_over",
                    "the game is already over at {score}: {result}",
                    score=score,
                    result=result_of(ended),
                )
            )

    def _check_trump_is_named(self) -> None:
        if isinstance(phase := self._phase(), (Calling, ChoosingTrump)):
            raise misplay(
                say(
                    "notation.trump_first",
                    "{seat} must name trump first, as in 'Calls: hearts'",
                    seat=phase.turn,
                )
            )

    def _next_up(self) -> Sentence:
        if not isinstance(phase := self._phase(), Playing):
            return say("notation.no_card_played", "no card has been played")
        full = phase.tricks_won.north_south + phase.tricks_won.east_west
        return say("notation.full_tricks", "it has {count} full tricks", count=full)
