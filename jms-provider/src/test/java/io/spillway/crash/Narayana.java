package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.RecoveryEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import jakarta.transaction.TransactionManager;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * The real transaction manager, set up to open no socket. Its state is static, so use it in a child
 * JVM.
 */
final class Narayana {
  private Narayana() {}

  static TransactionManager start(File log) {
    for (String store : new String[] {null, "stateStore", "communicationStore"}) {
      BeanPopulator.getNamedInstance(
              ObjectStoreEnvironmentBean.class, store == null ? "default" : store)
          .setObjectStoreDir(log.toString());
    }
    arjPropertyManager
        .getCoreEnvironmentBean()
        .setProcessImplementation(() -> (int) ProcessHandle.current().pid());
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    RecoveryEnvironmentBean recovery = recoveryPropertyManager.getRecoveryEnvironmentBean();
    recovery.setRecoveryListener(false);
    recovery.setRecoveryBackoffPeriod(1);
    JTAEnvironmentBean jta = jtaPropertyManager.getJTAEnvironmentBean();
    jta.setOrphanSafetyInterval(0);
    return jta.getTransactionManager();
  }

  /** Runs Narayana's own recovery until no resource has a branch in doubt. */
  static void recover(XAResource... resources) throws XAException {
    RecoveryManager manager = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
    XARecoveryModule.getRegisteredXARecoveryModule()
        .addXAResourceRecoveryHelper(
            new XAResourceRecoveryHelper() {
              @Override
              public boolean initialise(String parameters) {
                return true;
              }

              @Override
              public XAResource[] getXAResources() {
                return resources;
              }
            });
    int scans = 0;
    do {
      assertThat(scans++).as("recovery scans").isLessThan(5);
      manager.scan();
    } while (!inDoubt(resources).isEmpty());
    manager.terminate();
  }

  static List<Xid> inDoubt(XAResource... resources) throws XAException {
    List<Xid> branches = new ArrayList<>();
    for (XAResource resource : resources) {
      branches.addAll(List.of(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)));
    }
    return branches;
  }
}
