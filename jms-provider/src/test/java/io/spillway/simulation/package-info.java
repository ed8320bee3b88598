/**
 * Runs the real broker on one thread, on a disk that loses power and fails on purpose. A {@code
 * Simulation} follows from its seed: a {@code Workload} drives the broker and tells a {@code Model}
 * what was promised, and after each restart an {@code Audit} finds what was kept.
 */
package io.spillway.simulation;
