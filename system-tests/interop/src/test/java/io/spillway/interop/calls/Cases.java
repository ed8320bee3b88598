package io.spillway.interop.calls;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table of cases. Each is a few JMS calls, and returns what an application would see. */
final class Cases {
  /** Calls whose result is compared as text. */
  interface Query {
    @Nullable Object run(Client client) throws Exception;
  }

  /** Calls that either work or are refused. */
  interface Action {
    void run(Client client) throws Exception;
  }

  /** Whose result counts. A peer that lacks a feature must not excuse Spillway from it. */
  enum Model {
    EITHER,
    CLASSIC,
    ARTEMIS
  }

  record Case(String name, Model model, Query calls) {}

  private final List<Case> all;
  private final Model model;

  Cases() {
    this(new ArrayList<>(), Model.EITHER);
  }

  private Cases(List<Case> all, Model model) {
    this.all = all;
    this.model = model;
  }

  /** Returns this table, for cases of a feature that only Classic has. */
  Cases ofClassic() {
    return new Cases(all, Model.CLASSIC);
  }

  /** Returns this table, for cases of a feature that only Artemis has. */
  Cases ofArtemis() {
    return new Cases(all, Model.ARTEMIS);
  }

  void query(String name, Query calls) {
    all.add(new Case(name, model, calls));
  }

  void action(String name, Action calls) {
    query(
        name,
        client -> {
          calls.run(client);
          return "works";
        });
  }

  List<Case> all() {
    return all;
  }
}
