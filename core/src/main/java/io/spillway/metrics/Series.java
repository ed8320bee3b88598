package io.spillway.metrics;

import java.util.List;

/**
 * One metric of the broker, or of one of its queues.
 *
 * @param tags keys and values by turns
 */
public record Series(Metric metric, List<String> tags) {}
