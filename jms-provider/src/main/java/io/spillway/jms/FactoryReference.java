package io.spillway.jms;

import javax.naming.Reference;

/** A factory's JNDI reference. A plain one would print its addresses, and so its passwords. */
final class FactoryReference extends Reference {
  private static final long serialVersionUID = 1L;
  private static final String OBJECT_FACTORY = "io.spillway.jndi.SpillwayObjectFactory";

  FactoryReference(String factoryClass) {
    super(factoryClass, OBJECT_FACTORY, null);
  }

  @Override
  public String toString() {
    return "Reference to a " + getClassName();
  }
}
