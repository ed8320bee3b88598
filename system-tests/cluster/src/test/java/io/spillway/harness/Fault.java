package io.spillway.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The kinds of fault. {@link Nemesis} says what each does. */
enum Fault {
  KILL("kills"),
  PAUSE("pauses"),
  STALE_LEADER("staleLeaders"),
  PARTITION("partitions"),
  POWER_CUT("powerCuts"),
  HANDOVER("handovers"),
  FLIPPED_BYTE("flips"),
  FULL_DISK("fullDisks"),
  STALLED_DISK("stalledDisks"),
  WIPED_DISK("wipes");

  private final String property;

  Fault(String property) {
    this.property = "harness." + property;
  }

  /** Returns as many of each as its system property says, in a random order. */
  static List<Fault> plan(long seed) {
    int byDefault = Integer.getInteger("harness.each", 1);
    List<Fault> plan = new ArrayList<>();
    for (Fault fault : values()) {
      plan.addAll(Collections.nCopies(Integer.getInteger(fault.property, byDefault), fault));
    }
    Collections.shuffle(plan, new Random(seed));
    return plan;
  }
}
