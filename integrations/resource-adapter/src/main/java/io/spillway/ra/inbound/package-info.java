/**
 * Message-driven beans. An {@code Activation} keeps one bean connected, with an {@code
 * EndpointSession} for each message that it may process at once. {@code ActivationConfig} holds the
 * checked activation properties, and {@code Lookups} resolves the JNDI names among them.
 */
@NullMarked
package io.spillway.ra.inbound;

import org.jspecify.annotations.NullMarked;
