/**
 * Tests that need a JVM of their own: to kill it, to give it a small heap, or to see it exit. Each
 * hands a lambda to {@link io.spillway.crash.ChildJvm}, which runs it in a real process on real
 * files.
 */
package io.spillway.crash;
