/**
 * Small programs that use Spillway. All but the demo know only JMS and JNDI, and find their broker
 * and destinations in {@code jndi.properties}.
 */
@NullMarked
package io.spillway.examples;

import org.jspecify.annotations.NullMarked;
