/**
 * The admin interface as JMX beans. They are registered in the background, so that the cost of
 * starting the platform's MBean server is never in the way of a message.
 */
@NullMarked
package io.spillway.broker.jmx;

import org.jspecify.annotations.NullMarked;
