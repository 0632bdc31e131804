"""How the default agent's judge does on kinds of incident that were left out of its training.

usage: python benchmarks/unseen_kinds.py [SCENARIOS]   (default: 2000)

A family of related kinds is left out at a time, so that no near relative stands in for a kind.
The judge's first finding is scored, as in incidents.py.
"""

import sys

from incidents import cell, is_named, isolates, scenarios

from atena_models.agents.scout.findings import findings_from
from atena_models.agents.scout.judge import Judge
from atena_models.agents.scout.suspects import suspects_in
from atena_models.engine.selection import Selection
from atena_models.engine.session import Session
from atena_models.scenarios import CATALOGUE, Scenario
from atena_models.training.datasets import training_seeds
from atena_models.training.default_recipe import examples_for, labelled_tables, untrained_policy
from atena_models.training.judge_examples import Examples
from atena_models.training.judge_fit import fit_judge

# Each fold leaves out several families that have little in common.
FOLDS = (
    "port_scan os_fingerprinting dns_tunnel icmp_tunnel injection directory_guessing spam malformed_packets",
    "ping_sweep arp_sweep tcp_sweep udp_sweep exfiltration exploit redirect_chain",
    "syn_flood ack_flood udp_flood icmp_flood reflection password_guessing password_spraying beaconing",
    "http_flood slow_http generated_domains dns_enumeration lateral_movement arp_spoofing dhcp_starvation "
    "rogue_dhcp name_poisoning dns_spoofing session_hijacking",
)


def judged(judge: Judge, scenario: Scenario) -> tuple[bool, bool, bool]:
    whole, (incident,) = Selection.of(scenario.table()), scenario.incidents
    suspects = suspects_in(whole, judge)
    hits = [isolates(whole.where(*suspect.filters).rows, incident) for suspect in suspects]
    return any(hits[:1]), any(hits[:3]), is_named(findings_from(Session(whole), suspects), incident)


if __name__ == "__main__":
    policy, parts, everything = untrained_policy(), [], []
    for seed in training_seeds(0, int(sys.argv[1]) if sys.argv[1:] else 2000):
        tables = labelled_tables(seed)
        parts.append(({truth.kind for truth in tables[0].truths}, examples_for(policy, tables)))
    print("| left out | first lead isolates / one of three does / named |\n|---|---|")
    for fold in map(str.split, FOLDS):
        titles = {CATALOGUE[kind].title for kind in fold}
        kept = Examples.joined(part for kinds, own in parts if not kinds & titles for part in own)
        judge = fit_judge(policy.judge, kept, seed=0, pace=0.5)
        for kind in fold:
            results = [judged(judge, s) for _, s in scenarios(10, (kind,), quiet=0)]
            everything += results
            print(f"| {kind} | {cell(results)} |", flush=True)
    print(f"| all | {cell(everything)} |")
