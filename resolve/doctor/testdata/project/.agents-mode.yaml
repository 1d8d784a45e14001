delegationMode: force
