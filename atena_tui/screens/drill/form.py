"""The answer form: a menu of fields over the workbench, whose own prompt and menus fill them in."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from atena_models.scenarios import CATALOGUE
from atena_models.scenarios.truth import SUCCEEDED
from atena_parsers.errors import AtenaError
from atena_tui.desk.paths import Completion
from atena_tui.drills import kinds
from atena_tui.drills.answers import LABELS, ROLES, Answer, worded
from atena_tui.drills.hosts import FORGED
from atena_tui.drills.sitting import Sitting
from atena_tui.screens.drill.taking import is_at_finding, offers
from atena_tui.screens.reading import Choice
from atena_tui.screens.workbench import Workbench
from atena_tui.widgets.prompt import Question

_FIELDS = tuple(LABELS)
_HOSTS_NAMED, _COMPLETIONS = 3, 50


class Form:
    def __init__(self, bench: Workbench, sitting: Sitting, hand_in: Callable[[], Awaitable[None]]) -> None:
        self._bench, self._sitting, self._hand_in = bench, sitting, hand_in

    @property
    def _answer(self) -> Answer:
        return self._sitting.answer

    def _set(self, name: str, value: Any) -> None:
        self._sitting.answer = replace(self._answer, **{name: value})

    def _worded(self, name: str, answer: Answer | None = None) -> str:
        return worded(answer or self._answer, self._sitting.times.text, _HOSTS_NAMED)[name]

    def _hint(self, name: str) -> str:
        attacker, victims = kinds.roles(self._answer.kind)
        return {
            "kind": "which attack, if there is one",
            "attackers": attacker,
            "victims": victims,
            "start": "its first packet: a time, or #NUMBER",
            "end": "its last packet: a time, or #NUMBER",
            "outcome": "did it work?",
            "events": "what happened, in order",
        }[name]

    async def show(self, cursor: int = 0) -> None:
        if self._sitting.is_out_of_time:
            await self._hand_in()
        menus = {"kind": self._choose_kind, "outcome": self._choose_outcome, "events": self._choose_events}
        while not self._sitting.is_out_of_time:
            lines = [
                Choice(f"{label:<10}{self._worded(name)}")
                if self._worded(name)
                else Choice(f"{label:<8}", self._hint(name))
                for name, label in LABELS.items()
            ]
            index = await self._bench.choose("Your answer", [*lines, Choice("Hand it in")], cursor)
            if index is None:
                return
            if index == len(_FIELDS):
                if await self._confirm():
                    await self._hand_in()
                    return
            elif _FIELDS[index] in menus:
                await menus[_FIELDS[index]]()
            else:
                self._ask(_FIELDS[index])
                return
            cursor = len(_FIELDS) if self._answer.kind == kinds.NONE else min(index + 1, len(_FIELDS))

    async def _confirm(self) -> bool:
        asked = _FIELDS[:1] if self._answer.kind == kinds.NONE else _FIELDS
        empty = sum(not self._worded(name) for name in asked)
        gaps = f" {empty} of {len(asked)} fields are empty." * bool(empty)
        choices = [Choice("Not yet"), Choice("Hand it in, and see the debrief")]
        return await self._bench.choose(f"This is final.{gaps}", choices) == 1

    def _ask(self, name: str) -> None:
        sitting, given = self._sitting, getattr(self._answer, name)

        async def answered(text: str) -> None:
            if name in ROLES:
                self._set(name, await self._bench.work(partial(sitting.hosts.read, text)))
            else:
                self._set(name, await self._bench.work(partial(sitting.times.read, text)) if text else None)
            self._bench.in_turn(partial(self.show, _FIELDS.index(name) + 1))

        complete = self._complete_host if name in ROLES else None
        typed = ", ".join(given) if name in ROLES else "" if given is None else sitting.times.text(given)
        title = f"{LABELS[name]}: {self._hint(name)}"
        self._bench.ask(Question(title, ">", answered, complete, may_be_empty=True), typed)

    def _complete_host(self, typed: str) -> list[Completion]:
        """In the order of their spelling, which says nothing about their part."""
        begun = typed.replace(",", " ").rpartition(" ")[2]
        hosts = self._sitting.hosts
        names = (*hosts.addresses, *hosts.macs, FORGED) if begun else ()
        found = sorted(name for name in names if name.startswith(begun.lower()))[:_COMPLETIONS]
        return [Completion(typed.removesuffix(begun) + name, name) for name in found]

    async def _choose_kind(self) -> None:
        families, alone = list(kinds.FAMILIES), (kinds.OTHER, kinds.NONE)
        choices = [Choice(f, ", ".join(map(kinds.TITLES.__getitem__, kinds.FAMILIES[f]))) for f in families]
        choices += [Choice(kinds.TITLES[kind]) for kind in alone]
        if (index := await self._bench.choose("Kind of attack", choices)) is None:
            return
        if index >= len(families):
            self._set("kind", alone[index - len(families)])
        else:
            members = {kind: kinds.TITLES[kind] for kind in kinds.FAMILIES[families[index]]}
            if kind := await self._pick(families[index], {k: Choice(title) for k, title in members.items()}):
                self._set("kind", kind)

    async def _choose_outcome(self) -> None:
        choices = {name: Choice(title) for name, title in kinds.OUTCOME_TITLES.items()}
        if kind := CATALOGUE.get(self._answer.kind or ""):
            choices[SUCCEEDED] = Choice(kinds.OUTCOME_TITLES[SUCCEEDED], kind.success)
        if outcome := await self._pick("Outcome", choices):
            self._set("outcome", outcome)

    async def _choose_events(self) -> None:
        """The events on offer follow the trainee's own choice of kind, never the true one."""
        usual: Sequence[str] = kinds.EVENTS_OF.get(self._answer.kind or "", ())
        while not self._sitting.is_out_of_time:
            chosen = self._answer.events
            offered = {e: Choice(e, kinds.EVENTS[e]) for e in usual or kinds.EVENTS if e not in chosen}
            deeds = {"Done": Choice("Done", " > ".join(chosen))}
            deeds |= {"Undo": Choice(f"Take back {chosen[-1]}")} if chosen else {}
            deeds |= {"More": Choice("Events of other kinds")} if usual else {}
            title = f"What happened {'next' if chosen else 'first'}?"
            picked = await self._pick(title, offered | deeds if usual else deeds | offered)
            if picked in (None, "Done"):
                return
            if picked == "More":
                usual = ()
            else:
                self._set("events", chosen[:-1] if picked == "Undo" else (*chosen, picked))

    async def _pick(self, title: str, choices: dict[str, Choice]) -> str | None:
        index = await self._bench.choose(title, list(choices.values()))
        return None if index is None else list(choices)[index]

    async def take_from_table(self) -> None:
        found = await self._bench.work(partial(offers, self._bench, self._sitting))
        if not found:
            raise AtenaError("there is no host or time here; move to one, or open the group with Enter")
        choices = [
            Choice(f"{LABELS[name]:<10}{self._worded(name, Answer(**{name: value}))}")
            for name, value in found
        ]
        if is_at_finding(self._bench) and len(found) > 1:
            choices.append(Choice("All of these"))
        if (index := await self._bench.choose("Take into your answer", choices)) is None:
            return
        taken = found[index : index + 1] or found
        for name, value in taken:
            is_added = name in ROLES
            self._set(
                name, tuple(dict.fromkeys([*getattr(self._answer, name), *value])) if is_added else value
            )
        told = "Taken" if len(taken) > 1 else f"{LABELS[name]}: {self._worded(name)}"
        self._bench.say(f"{told}. w shows the whole answer.")
