! Runs one suite, for test_fortran.py: fortran_checks SUITE
program checks_of_the_module
    use checking
    use job
    use check_devices
    use check_exchanges
    use check_patterns
    use check_refusals
    use check_structs
    use check_sums
    implicit none
    character(20) :: suite

    call get_command_argument(1, suite)
    call job_start()
    select case (suite)
    case ('structs')
        call run_structs()
    case ('sums')
        call run_sums()
    case ('patterns')
        call run_patterns()
    case ('exchanges')
        call run_exchanges()
    case ('refusals')
        call run_refusals()
    case ('stop')
        call stop_without_stat()
    case default
        call run_devices(suite)
    end select
    print '(i0, a)', checks, ' checks passed'
    call job_finish()
end program
