# Release files of each distribution, cut down to the lines that name it, and the facts that
# ansible-core 2.19.15 gathered from them.
- name: Debian 12
  files:
    /etc/os-release: |
      PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
      NAME="Debian GNU/Linux"
      VERSION_ID="12"
      VERSION="12 (bookworm)"
      VERSION_CODENAME=bookworm
      ID=debian
    /etc/debian_version: |
      12.11
  facts:
    distribution: Debian
    distribution_release: bookworm
    distribution_version: '12.11'
    distribution_major_version: '12'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    distribution_minor_version: '11'
    os_family: Debian
- name: Debian 9
  files:
    /etc/os-release: |
      PRETTY_NAME="Debian GNU/Linux 9 (stretch)"
      NAME="Debian GNU/Linux"
      VERSION_ID="9"
      VERSION="9 (stretch)"
      ID=debian
    /etc/debian_version: |
      9.13
  facts:
    distribution: Debian
    distribution_release: stretch
    distribution_version: '9.13'
    distribution_major_version: '9'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    distribution_minor_version: '13'
    os_family: Debian
- name: Debian testing
  files:
    /etc/os-release: |
      PRETTY_NAME="Debian GNU/Linux forky/sid"
      NAME="Debian GNU/Linux"
      VERSION_CODENAME=forky
      ID=debian
    /etc/debian_version: |
      forky/sid
  facts:
    distribution: Debian
    distribution_release: forky
    distribution_version: forky/sid
    distribution_major_version: forky/sid
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    os_family: Debian
- name: Raspbian 11
  files:
    /etc/os-release: |
      PRETTY_NAME="Raspbian GNU/Linux 11 (bullseye)"
      NAME="Raspbian GNU/Linux"
      VERSION_ID="11"
      VERSION="11 (bullseye)"
      VERSION_CODENAME=bullseye
      ID=raspbian
      ID_LIKE=debian
    /etc/debian_version: |
      11.7
  facts:
    distribution: Debian
    distribution_release: bullseye
    distribution_version: '11'
    distribution_major_version: '11'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    distribution_minor_version: '7'
    os_family: Debian
- name: Ubuntu 24.04
  files:
    /etc/os-release: |
      PRETTY_NAME="Ubuntu 24.04.1 LTS"
      NAME="Ubuntu"
      VERSION_ID="24.04"
      VERSION="24.04.1 LTS (Noble Numbat)"
      VERSION_CODENAME=noble
      ID=ubuntu
      ID_LIKE=debian
      UBUNTU_CODENAME=noble
    /etc/debian_version: |
      trixie/sid
    /etc/lsb-release: |
      DISTRIB_ID=Ubuntu
      DISTRIB_RELEASE=24.04
      DISTRIB_CODENAME=noble
      DISTRIB_DESCRIPTION="Ubuntu 24.04.1 LTS"
  facts:
    distribution: Ubuntu
    distribution_release: noble
    distribution_version: '24.04'
    distribution_major_version: '24'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    os_family: Debian
- name: Linux Mint 21
  files:
    /etc/os-release: |
      NAME="Linux Mint"
      VERSION="21.3 (Virginia)"
      ID=linuxmint
      ID_LIKE="ubuntu debian"
      PRETTY_NAME="Linux Mint 21.3"
      VERSION_ID="21.3"
      VERSION_CODENAME=virginia
      UBUNTU_CODENAME=jammy
    /etc/debian_version: |
      bookworm/sid
    /etc/lsb-release: |
      DISTRIB_ID=LinuxMint
      DISTRIB_RELEASE=21.3
      DISTRIB_CODENAME=virginia
      DISTRIB_DESCRIPTION="Linux Mint 21.3 Virginia"
  facts:
    distribution: Linux Mint
    distribution_release: virginia
    distribution_version: '21.3'
    distribution_major_version: '21'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    os_family: Debian
- name: Pop!_OS 22.04
  files:
    /etc/os-release: |
      NAME="Pop!_OS"
      VERSION="22.04 LTS"
      ID=pop
      ID_LIKE="ubuntu debian"
      PRETTY_NAME="Pop!_OS 22.04 LTS"
      VERSION_ID="22.04"
      VERSION_CODENAME=jammy
      UBUNTU_CODENAME=jammy
    /etc/debian_version: |
      bookworm/sid
    /etc/lsb-release: |
      DISTRIB_ID=Pop
      DISTRIB_RELEASE=22.04
      DISTRIB_CODENAME=jammy
      DISTRIB_DESCRIPTION="Pop!_OS 22.04 LTS"
  facts:
    distribution: Pop!_OS
    distribution_release: jammy
    distribution_version: '22.04'
    distribution_major_version: '22'
    distribution_file_path: /etc/os-release
    distribution_file_variety: NA
    distribution_file_parsed: true
    os_family: Debian
- name: Kali 2024
  files:
    /etc/os-release: |
      PRETTY_NAME="Kali GNU/Linux Rolling"
      NAME="Kali GNU/Linux"
      VERSION_ID="2024.3"
      VERSION=2024.3
      VERSION_CODENAME=kali-rolling
      ID=kali
      ID_LIKE=debian
    /etc/debian_version: |
      kali-rolling
  facts:
    distribution: Kali
    distribution_release: kali-rolling
    distribution_version: '2024.3'
    distribution_major_version: '2024'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    os_family: Debian
- name: Devuan 5
  files:
    /etc/os-release: |
      PRETTY_NAME="Devuan GNU/Linux 5 (daedalus)"
      NAME="Devuan GNU/Linux"
      VERSION_ID="5"
      VERSION="5 (daedalus)"
      VERSION_CODENAME=daedalus
      ID=devuan
      ID_LIKE=debian
    /etc/debian_version: |
      12.0
  facts:
    distribution: Devuan
    distribution_release: daedalus
    distribution_version: '5'
    distribution_major_version: '5'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Debian
    distribution_file_parsed: true
    os_family: Debian
- name: RHEL 9
  files:
    /etc/os-release: |
      NAME="Red Hat Enterprise Linux"
      VERSION="9.4 (Plow)"
      ID=rhel
      ID_LIKE=fedora
      VERSION_ID="9.4"
      PRETTY_NAME="Red Hat Enterprise Linux 9.4 (Plow)"
    /etc/redhat-release: |
      Red Hat Enterprise Linux release 9.4 (Plow)
    /etc/system-release: |
      Red Hat Enterprise Linux release 9.4 (Plow)
  facts:
    distribution: RedHat
    distribution_release: Plow
    distribution_version: '9.4'
    distribution_major_version: '9'
    distribution_file_path: /etc/redhat-release
    distribution_file_variety: RedHat
    distribution_file_parsed: true
    distribution_file_search_string: Red Hat
    os_family: RedHat
- name: RHEL 7
  files:
    /etc/os-release: |
      NAME="Red Hat Enterprise Linux Server"
      VERSION="7.9 (Maipo)"
      ID=rhel
      ID_LIKE=fedora
      VERSION_ID="7.9"
      PRETTY_NAME="Red Hat Enterprise Linux"
    /etc/redhat-release: |
      Red Hat Enterprise Linux Server release 7.9 (Maipo)
    /etc/system-release: |
      Red Hat Enterprise Linux Server release 7.9 (Maipo)
  facts:
    distribution: RedHat
    distribution_release: Maipo
    distribution_version: '7.9'
    distribution_major_version: '7'
    distribution_file_path: /etc/redhat-release
    distribution_file_variety: RedHat
    distribution_file_parsed: true
    distribution_file_search_string: Red Hat
    os_family: RedHat
- name: CentOS 7
  files:
    /etc/os-release: |
      NAME="CentOS Linux"
      VERSION="7 (Core)"
      ID=centos
      ID_LIKE="rhel fedora"
      VERSION_ID="7"
      PRETTY_NAME="CentOS Linux 7 (Core)"
    /etc/redhat-release: |
      CentOS Linux release 7.9.2009 (Core)
    /etc/system-release: |
      CentOS Linux release 7.9.2009 (Core)
    /etc/centos-release: |
      CentOS Linux release 7.9.2009 (Core)
  facts:
    distribution: CentOS
    distribution_release: Core
    distribution_version: '7.9'
    distribution_major_version: '7'
    distribution_file_path: /etc/redhat-release
    distribution_file_variety: RedHat
    distribution_file_parsed: true
    os_family: RedHat
- name: CentOS Stream 9
  files:
    /etc/os-release: |
      NAME="CentOS Stream"
      VERSION=9
      ID=centos
      ID_LIKE="rhel fedora"
      VERSION_ID="9"
      PRETTY_NAME="CentOS Stream 9"
    /etc/redhat-release: |
      CentOS Stream release 9
    /etc/system-release: |
      CentOS Stream release 9
    /etc/centos-release: |
      CentOS Stream release 9
  facts:
    distribution: CentOS
    distribution_release: Stream
    distribution_version: '9'
    distribution_major_version: '9'
    distribution_file_path: /etc/centos-release
    distribution_file_variety: CentOS
    distribution_file_parsed: true
    os_family: RedHat
- name: Rocky 9
  files:
    /etc/os-release: |
      NAME="Rocky Linux"
      VERSION="9.4 (Blue Onyx)"
      ID=rocky
      ID_LIKE="rhel centos fedora"
      VERSION_ID="9.4"
      PRETTY_NAME="Rocky Linux 9.4 (Blue Onyx)"
    /etc/redhat-release: |
      Rocky Linux release 9.4 (Blue Onyx)
    /etc/system-release: |
      Rocky Linux release 9.4 (Blue Onyx)
    /etc/rocky-release: |
      Rocky Linux release 9.4 (Blue Onyx)
  facts:
    distribution: Rocky
    distribution_release: Blue Onyx
    distribution_version: '9.4'
    distribution_major_version: '9'
    distribution_file_path: /etc/redhat-release
    distribution_file_variety: RedHat
    distribution_file_parsed: true
    os_family: RedHat
- name: AlmaLinux 9
  files:
    /etc/os-release: |
      NAME="AlmaLinux"
      VERSION="9.4 (Seafoam Ocelot)"
      ID=almalinux
      ID_LIKE="rhel centos fedora"
      VERSION_ID="9.4"
      PRETTY_NAME="AlmaLinux 9.4 (Seafoam Ocelot)"
    /etc/redhat-release: |
      AlmaLinux release 9.4 (Seafoam Ocelot)
    /etc/system-release: |
      AlmaLinux release 9.4 (Seafoam Ocelot)
    /etc/almalinux-release: |
      AlmaLinux release 9.4 (Seafoam Ocelot)
  facts:
    distribution: AlmaLinux
    distribution_release: Seafoam Ocelot
    distribution_version: '9.4'
    distribution_major_version: '9'
    distribution_file_path: /etc/redhat-release
    distribution_file_variety: RedHat
    distribution_file_parsed: true
    os_family: RedHat
- name: Oracle Linux 9
  files:
    /etc/os-release: |
      NAME="Oracle Linux Server"
      VERSION=9.4
      ID=ol
      ID_LIKE=fedora
      VERSION_ID="9.4"
      PRETTY_NAME="Oracle Linux Server 9.4"
    /etc/redhat-release: |
      Red Hat Enterprise Linux release 9.4 (Plow)
    /etc/system-release: |
      Oracle Linux Server release 9.4
    /etc/oracle-release: |
      Oracle Linux Server release 9.4
  facts:
    distribution: OracleLinux
    distribution_release: NA
    distribution_version: '9.4'
    distribution_major_version: '9'
    distribution_file_path: /etc/oracle-release
    distribution_file_variety: OracleLinux
    distribution_file_parsed: true
    distribution_file_search_string: Oracle Linux
    os_family: RedHat
- name: Fedora 40
  files:
    /etc/os-release: |
      NAME="Fedora Linux"
      VERSION="40 (Server Edition)"
      ID=fedora
      VERSION_ID="40"
      VERSION_CODENAME=""
      PRETTY_NAME="Fedora Linux 40 (Server Edition)"
    /etc/redhat-release: |
      Fedora release 40 (Forty)
    /etc/system-release: |
      Fedora release 40 (Forty)
    /etc/fedora-release: |
      Fedora release 40 (Forty)
  facts:
    distribution: Fedora
    distribution_release: ''
    distribution_version: '40'
    distribution_major_version: '40'
    distribution_file_path: /etc/redhat-release
    distribution_file_variety: RedHat
    distribution_file_parsed: true
    os_family: RedHat
- name: Amazon Linux 2
  files:
    /etc/os-release: |
      NAME="Amazon Linux"
      VERSION=2
      ID=amzn
      ID_LIKE="centos rhel fedora"
      VERSION_ID="2"
      PRETTY_NAME="Amazon Linux 2"
    /etc/system-release: |
      Amazon Linux release 2 (Karoo)
  facts:
    distribution: Amazon
    distribution_release: NA
    distribution_version: '2'
    distribution_major_version: '2'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Amazon
    distribution_file_parsed: true
    distribution_minor_version: NA
    os_family: RedHat
- name: Amazon Linux 2023
  files:
    /etc/os-release: |
      NAME="Amazon Linux"
      VERSION=2023
      ID=amzn
      ID_LIKE=fedora
      VERSION_ID="2023"
      PRETTY_NAME="Amazon Linux 2023.5.20240730"
    /etc/system-release: |
      Amazon Linux release 2023.5.20240730 (Amazon Linux)
    /etc/amazon-linux-release: |
      Amazon Linux release 2023.5.20240730 (Amazon Linux)
  facts:
    distribution: Amazon
    distribution_release: NA
    distribution_version: '2023'
    distribution_major_version: '2023'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Amazon
    distribution_file_parsed: true
    distribution_minor_version: NA
    os_family: RedHat
- name: SLES 15
  files:
    /etc/os-release: |
      NAME="SLES"
      VERSION=15-SP5
      VERSION_ID="15.5"
      PRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"
      ID=sles
      ID_LIKE=suse
  facts:
    distribution: SLES
    distribution_release: '5'
    distribution_version: '15.5'
    distribution_major_version: '15'
    distribution_file_path: /etc/os-release
    distribution_file_variety: SUSE
    distribution_file_parsed: true
    os_family: Suse
- name: openSUSE Leap 15
  files:
    /etc/os-release: |
      NAME="openSUSE Leap"
      VERSION=15.6
      ID=opensuse-leap
      ID_LIKE="suse opensuse"
      VERSION_ID="15.6"
      PRETTY_NAME="openSUSE Leap 15.6"
  facts:
    distribution: openSUSE Leap
    distribution_release: '6'
    distribution_version: '15.6'
    distribution_major_version: '15'
    distribution_file_path: /etc/os-release
    distribution_file_variety: SUSE
    distribution_file_parsed: true
    os_family: Suse
- name: openSUSE Tumbleweed
  files:
    /etc/os-release: |
      NAME="openSUSE Tumbleweed"
      ID=opensuse-tumbleweed
      ID_LIKE="opensuse suse"
      VERSION_ID="20240901"
      PRETTY_NAME="openSUSE Tumbleweed"
  facts:
    distribution: openSUSE Tumbleweed
    distribution_release: ''
    distribution_version: '20240901'
    distribution_major_version: '20240901'
    distribution_file_path: /etc/os-release
    distribution_file_variety: SUSE
    distribution_file_parsed: true
    os_family: Suse
- name: Alpine 3.20
  files:
    /etc/os-release: |
      NAME="Alpine Linux"
      ID=alpine
      VERSION_ID="3.20.3"
      PRETTY_NAME="Alpine Linux v3.20"
    /etc/alpine-release: |
      3.20.3
  facts:
    distribution: Alpine
    distribution_release: NA
    distribution_version: 3.20.3
    distribution_major_version: '3'
    distribution_file_path: /etc/alpine-release
    distribution_file_variety: Alpine
    distribution_file_parsed: true
    os_family: Alpine
- name: Arch
  files:
    /etc/os-release: |
      NAME="Arch Linux"
      PRETTY_NAME="Arch Linux"
      ID=arch
      BUILD_ID=rolling
    /etc/arch-release: ''
  facts:
    distribution: Archlinux
    distribution_release: NA
    distribution_version: NA
    distribution_major_version: NA
    distribution_file_path: /etc/arch-release
    distribution_file_variety: Archlinux
    os_family: Archlinux
- name: Manjaro
  files:
    /etc/os-release: |
      NAME="Manjaro Linux"
      PRETTY_NAME="Manjaro Linux"
      ID=manjaro
      ID_LIKE=arch
      BUILD_ID=rolling
    /etc/arch-release: |
      Manjaro Linux
    /etc/lsb-release: |
      DISTRIB_ID=ManjaroLinux
      DISTRIB_RELEASE=24.0.8
      DISTRIB_CODENAME=Wynsdey
      DISTRIB_DESCRIPTION="Manjaro Linux"
  facts:
    distribution: Archlinux
    distribution_release: NA
    distribution_version: NA
    distribution_major_version: NA
    distribution_file_path: /etc/arch-release
    distribution_file_variety: Archlinux
    os_family: Archlinux
- name: Gentoo
  files:
    /etc/os-release: |
      NAME="Gentoo"
      ID=gentoo
      PRETTY_NAME="Gentoo Linux"
      VERSION_ID="2.15"
    /etc/gentoo-release: |
      Gentoo Base System release 2.15
  facts:
    distribution: Gentoo
    distribution_release: NA
    distribution_version: '2.15'
    distribution_major_version: '2'
    distribution_file_path: /etc/os-release
    distribution_file_variety: NA
    distribution_file_parsed: true
    os_family: Gentoo
- name: Flatcar
  files:
    /etc/os-release: |
      NAME="Flatcar Container Linux by Kinvolk"
      ID=flatcar
      ID_LIKE=coreos
      VERSION=3975.2.0
      VERSION_ID="3975.2.0"
      PRETTY_NAME="Flatcar Container Linux by Kinvolk 3975.2.0 (Oklo)"
  facts:
    distribution: Flatcar
    distribution_release: NA
    distribution_version: 3975.2.0
    distribution_major_version: '3975'
    distribution_file_path: /etc/os-release
    distribution_file_variety: Flatcar
    distribution_file_parsed: true
    os_family: Flatcar
- name: openEuler 22.03
  files:
    /etc/os-release: |
      NAME="openEuler"
      VERSION="22.03 (LTS-SP3)"
      ID=openEuler
      VERSION_ID="22.03"
      PRETTY_NAME="openEuler 22.03 (LTS-SP3)"
    /etc/openEuler-release: |
      openEuler release 22.03 (LTS-SP3)
    /etc/system-release: |
      openEuler release 22.03 (LTS-SP3)
  facts:
    distribution: openEuler
    distribution_release: LTS-SP3
    distribution_version: '22.03'
    distribution_major_version: '22'
    distribution_file_path: /etc/os-release
    distribution_file_variety: NA
    distribution_file_parsed: true
    os_family: RedHat
- name: NixOS 24.05
  files:
    /etc/os-release: |
      NAME="NixOS"
      ID=nixos
      VERSION="24.05 (Uakari)"
      VERSION_CODENAME=uakari
      VERSION_ID="24.05"
      PRETTY_NAME="NixOS 24.05 (Uakari)"
  facts:
    distribution: NixOS
    distribution_release: uakari
    distribution_version: '24.05'
    distribution_major_version: '24'
    distribution_file_path: /etc/os-release
    distribution_file_variety: NA
    distribution_file_parsed: true
    os_family: NixOS
- name: Azure Linux 3
  files:
    /etc/os-release: |
      NAME="Microsoft Azure Linux"
      VERSION=3.0.20240824
      ID=azurelinux
      VERSION_ID="3.0"
      PRETTY_NAME="Microsoft Azure Linux 3.0"
  facts:
    distribution: Microsoft Azure Linux
    distribution_release: NA
    distribution_version: '3.0'
    distribution_major_version: '3'
    distribution_file_path: /etc/os-release
    distribution_file_variety: NA
    distribution_file_parsed: true
    os_family: Microsoft Azure Linux
