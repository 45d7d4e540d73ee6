"""Each of a bot's motives, as a sentence for the player who asked for a hint."""

from manille.bots.advice import Motive
from manille.domain.sentences import Sentence, say

REASONS: dict[Motive, Sentence] = {
    "look": say(
        "hint.look", "Look at your cards: a blind call doubles a deal that you know nothing about"
    ),
    "blind": say(
        "hint.blind",
        "This is the last deal and you are far behind, so a blind call is your best chance",
    ),
    "best_suit": say("hint.best_suit", "Your hand is worth the most with this suit as trump"),
    "no_trump": say("hint.no_trump", "Your high cards are worth the most when nobody can cut them"),
    "pass_the_choice": say(
        "hint.pass_the_choice",
        "You have no strong suit, so your partner will probably choose better",
    ),
    "tap": say(
        "hint.tap", "With this hand your team should win the deal, so make it count for more"
    ),
    "too_weak": say("hint.too_weak", "Your hand is not strong enough to raise the stakes"),
    "only_card": say("hint.only_card", "This is the only card that you may play"),
    "only_trumps": say("hint.only_trumps", "You have only trumps left"),
    "draw_trumps": say(
        "hint.draw_trumps",
        "Draw the opponents' trumps, so that they cannot cut your team's high cards",
    ),
    "may_be_cut": say(
        "hint.may_be_cut", "An opponent may cut this suit, so risk as few points as you can"
    ),
    "master": say(
        "hint.master", "No opponent has a higher card of this suit, so it should take the trick"
    ),
    "partner_cuts": say(
        "hint.partner_cuts", "Your partner is out of this suit, and may be able to cut it"
    ),
    "shorten": say(
        "hint.shorten", "It is your last card of this suit, so you can cut the next round of it"
    ),
    "lead_low": say(
        "hint.lead_low", "You have no safe winner to lead, so lead low and keep your high cards"
    ),
    "feed_partner": say(
        "hint.feed_partner", "Your partner should take this trick, so add points to it"
    ),
    "leave_to_partner": say(
        "hint.leave_to_partner",
        "Your partner should take this trick, so keep your better cards for later",
    ),
    "cut": say("hint.cut", "You cannot follow suit, and this trump should take the trick"),
    "take": say("hint.take", "This card should take the trick"),
    "give_least": say(
        "hint.give_least",
        "The opponents may well take this trick, so give away as little as you can",
    ),
}
