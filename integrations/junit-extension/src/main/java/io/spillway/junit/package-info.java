/**
 * A throwaway broker for JUnit Jupiter tests. {@link io.spillway.junit.WithBroker} turns it on, and
 * {@link io.spillway.junit.TestBroker} is what a test is given.
 */
@NullMarked
package io.spillway.junit;

import org.jspecify.annotations.NullMarked;
