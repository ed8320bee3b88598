/**
 * Message-driven beans. An {@code Activation} keeps one bean connected, with a {@code Lane} for
 * each message that it may work on at once. {@code Source} is its checked activation properties,
 * and {@code Lookups} resolves the JNDI names among them.
 */
@NullMarked
package io.spillway.ra.inbound;

import org.jspecify.annotations.NullMarked;
