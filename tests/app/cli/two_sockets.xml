<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x3" complete_cpuset="0x3" allowed_cpuset="0x3" nodeset="0x3" complete_nodeset="0x3" allowed_nodeset="0x3">
    <object type="Package" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
      <info name="CPUModel" value="Made-up CPU"/>
      <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" local_memory="1073741824"/>
      <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-0f]">
        <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0302 [10de:2330] [0000:0000] a1" pci_link_speed="63.0"/>
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[02-03]" pci_busid="0000:00:02.0" pci_type="0604 [1000:c030] [0000:0000] 00" pci_link_speed="63.0">
          <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0207 [15b3:1021] [0000:0000] 00" pci_link_speed="63.0">
            <object type="OSDev" name="mlx5_0" osdev_type="3"/>
          </object>
          <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0302 [10de:2330] [0000:0000] a1" pci_link_speed="63.0"/>
        </object>
        <object type="PCIDev" pci_busid="0000:04:00.0" pci_type="0300 [1a03:2000] [0000:0000] 00" pci_link_speed="0.5"/>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2" local_memory="1073741824"/>
      <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[80-8f]">
        <object type="PCIDev" pci_busid="0000:8a:00.0" pci_type="0302 [10de:2330] [0000:0000] a1" pci_link_speed="63.0"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[90-9f]">
        <object type="PCIDev" pci_busid="0000:90:00.0" pci_type="0200 [8086:1521] [0000:0000] 00" pci_link_speed="2.0">
          <object type="OSDev" name="eth7" osdev_type="2"/>
        </object>
      </object>
    </object>
  </object>
</topology>
