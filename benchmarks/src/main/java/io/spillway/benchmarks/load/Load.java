package io.spillway.benchmarks.load;

import java.io.Serializable;
import java.util.Map;

/** The work of one JVM in a trial. It closes nothing: the JVM is killed when it has reported. */
public interface Load extends Serializable {
  /** Returns the figures, or throws if a message was lost, doubled or changed. */
  Map<Measure, Double> run(Target target) throws Exception;
}
